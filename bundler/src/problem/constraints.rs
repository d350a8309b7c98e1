//! Which arguments are legal: as the metadata declares it, and checked against a signature.

use serde::{Deserialize, Serialize};

use super::bound::Bound;
use super::signature::{Param, Scalar, Type};
use super::value::Value;

/// No string or list is generated longer than this, and no list of strings larger.
pub const MAX_LENGTH: usize = 10_000_000;

/// One parameter's constraints, as written.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declared {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<Type>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_length_as: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element_length: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alphabet: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rectangular: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sorted: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub distinct: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected `[low, high]` or one exact value, each a number or a string such as \"n - 1\"")]
pub enum Span {
    Between(Vec<End>),
    Exactly(End),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum End {
    Int(i64),
    Real(f64),
    Formula(String),
}

impl Declared {
    /// These constraints, with the keys that `tighter` sets replaced.
    pub fn narrowed(&self, tighter: &Self) -> Self {
        Self {
            length: tighter.length.clone().or(self.length.clone()),
            same_length_as: tighter.same_length_as.clone().or(self.same_length_as.clone()),
            range: tighter.range.clone().or(self.range.clone()),
            element_length: tighter.element_length.clone().or(self.element_length.clone()),
            alphabet: tighter.alphabet.clone().or(self.alphabet.clone()),
            rectangular: self.rectangular || tighter.rectangular,
            sorted: self.sorted || tighter.sorted,
            distinct: self.distinct || tighter.distinct,
            ..self.clone()
        }
    }
}

/// One parameter's constraints, with a default for all that was not declared.
#[derive(Clone)]
pub struct Domain {
    pub ty: Type,
    length: [Bound; 2],
    pub same_length_as: Option<usize>,
    range: [Bound; 2],
    element_length: [Bound; 2],
    /// Sorted.
    pub alphabet: Vec<u8>,
    is_letter: [bool; 256],
    pub rectangular: bool,
    pub sorted: bool,
    pub distinct: bool,
}

#[derive(Clone)]
pub struct Constraints {
    pub domains: Vec<Domain>,
    /// The parameters, each after those that its bounds name.
    pub order: Vec<usize>,
    /// What had to be assumed, such as "the range of n".
    pub assumed: Vec<String>,
}

impl Constraints {
    /// An error has the index of the parameter at fault.
    pub fn new(params: &[Param], declared: &[Declared]) -> Result<Self, (usize, String)> {
        let (mut domains, mut assumed) = (Vec::<Domain>::new(), Vec::new());
        for (index, declared) in declared.iter().enumerate() {
            domains.push(Domain::new(&params[index], declared, params, &mut assumed).map_err(|why| (index, why))?);
        }
        // The length of a list that follows another is known as soon as that one's is.
        let ties: Vec<Option<usize>> = domains.iter().map(|domain| domain.same_length_as).collect();
        let model = |index: usize| {
            std::iter::successors(Some(index), |&index| ties[index]).take(ties.len()).last().unwrap_or(index)
        };
        for domain in &mut domains {
            for bound in domain.range.iter_mut().chain(&mut domain.element_length) {
                bound.redirect_lengths(&model);
            }
        }
        let mut order = Vec::new();
        while let Some(waiting) = (0..domains.len()).find(|index| !order.contains(index)) {
            let ready =
                |&index: &usize| !order.contains(&index) && domains[index].needs(index).all(|n| order.contains(&n));
            let circular = || (waiting, "the bounds name each other in a circle; give one of them numbers".to_owned());
            order.push((0..domains.len()).find(ready).ok_or_else(circular)?);
        }
        Ok(Self { domains, order, assumed })
    }

    pub fn allow(&self, args: &[Value]) -> bool {
        self.domains.iter().zip(args).all(|(domain, value)| domain.allows(value, args))
    }
}

impl Domain {
    fn new(param: &Param, declared: &Declared, params: &[Param], assumed: &mut Vec<String>) -> Result<Self, String> {
        let ty = param.ty;
        let has_numbers = matches!(ty.scalar, Scalar::Int | Scalar::Long | Scalar::Double);
        let has_letters = matches!(ty.scalar, Scalar::Char | Scalar::String);
        let has_rows = ty.is_list && ty.scalar == Scalar::String;
        let is_tied = declared.same_length_as.is_some();
        // Key, whether it is given, whether it fits the type, and whether leaving it out is a guess.
        for (key, given, fits, needed) in [
            ("length", declared.length.is_some(), ty.is_sequence(), !is_tied),
            ("same-length-as", is_tied, ty.is_sequence(), false),
            ("range", declared.range.is_some(), has_numbers, true),
            ("element-length", declared.element_length.is_some(), has_rows, true),
            ("alphabet", declared.alphabet.is_some(), has_letters, true),
            ("rectangular", declared.rectangular, has_rows, false),
            ("sorted", declared.sorted, ty.is_sequence(), false),
            ("distinct", declared.distinct, ty.is_sequence(), false),
        ] {
            if given && !fits {
                return Err(format!("`{key}` does not apply to `{}`, which is of type {ty}", param.name));
            }
            if !given && fits && needed {
                assumed.push(format!("the {key} of {}", param.name));
            }
        }
        let tied = declared.same_length_as.as_ref().map(|name| Bound::parse(&format!("len({name})"), params));
        let longest = if is_tied { [0, MAX_LENGTH as i128] } else { [1, 50] };
        let alphabet = alphabet(declared.alphabet.as_deref().unwrap_or("a-z"))?;
        let domain = Self {
            ty,
            length: bounds(declared.length.as_ref(), longest, params)?,
            same_length_as: tied.transpose()?.and_then(|bound| bound.names().pop()),
            range: bounds(declared.range.as_ref(), [1, 50], params)?,
            element_length: bounds(declared.element_length.as_ref(), [1, 50], params)?,
            is_letter: std::array::from_fn(|byte| alphabet.contains(&(byte as u8))),
            alphabet,
            rectangular: declared.rectangular,
            sorted: declared.sorted,
            distinct: declared.distinct,
        };
        domain.check_constants()?;
        Ok(domain)
    }

    fn check_constants(&self) -> Result<(), String> {
        let longest = (0, MAX_LENGTH as i128);
        for (key, ends, (least, most)) in [
            ("length", &self.length, longest),
            ("element-length", &self.element_length, longest),
            ("range", &self.range, self.representable()),
        ] {
            let is_real = key == "range" && self.ty.scalar == Scalar::Double;
            for end in ends.iter().filter(|end| end.names().is_empty()) {
                let (whole, real) = (end.int(&[]), end.real(&[]));
                let is_fraction = matches!(end, Bound::Real(_)) && real.fract() != 0.0;
                if !real.is_finite() || (!is_real && (is_fraction || whole < least || whole > most)) {
                    let kind =
                        if is_real { "finite numbers".into() } else { format!("whole numbers from {least} to {most}") };
                    return Err(format!("`{key}` takes {kind}"));
                }
            }
            if ends.iter().all(|end| end.names().is_empty()) && ends[0].real(&[]) > ends[1].real(&[]) {
                return Err(format!("`{key}` is empty: its low end is above its high end"));
            }
        }
        Ok(())
    }

    fn representable(&self) -> (i128, i128) {
        if self.ty.scalar == Scalar::Int {
            (i32::MIN.into(), i32::MAX.into())
        } else {
            (i64::MIN.into(), i64::MAX.into())
        }
    }

    /// The arguments that must be chosen first. Elements may name the length of their own list.
    fn needs(&self, own: usize) -> impl Iterator<Item = usize> {
        let of_elements = self.range.iter().chain(&self.element_length).flat_map(Bound::names);
        let of_elements = of_elements.filter(move |&index| index != own || !self.ty.is_sequence());
        self.length.iter().flat_map(Bound::names).chain(self.same_length_as).chain(of_elements)
    }

    pub fn depends_on_own_length(&self, own: usize) -> bool {
        self.range.iter().flat_map(Bound::names).any(|index| index == own)
    }

    /// The number arguments that this one's lengths follow.
    pub fn sized_by(&self) -> Vec<usize> {
        self.length.iter().chain(&self.element_length).flat_map(Bound::names).collect()
    }

    /// Like the other ranges, this is inclusive, and empty when `args` leave no room.
    pub fn lengths(&self, args: &[Value]) -> (i64, i64) {
        let (low, high) = within(&self.length, args, (0, MAX_LENGTH as i128));
        match self.same_length_as.and_then(|other| args[other].length()) {
            Some(length) => (low.max(length as i64), high.min(length as i64)),
            None => (low, high),
        }
    }

    pub fn element_lengths(&self, args: &[Value]) -> (i64, i64) {
        within(&self.element_length, args, (0, MAX_LENGTH as i128))
    }

    pub fn ints(&self, args: &[Value]) -> (i64, i64) {
        within(&self.range, args, self.representable())
    }

    pub fn reals(&self, args: &[Value]) -> (f64, f64) {
        (self.range[0].real(args), self.range[1].real(args))
    }

    /// Puts a value in order, if it has to be.
    pub fn arrange(&self, value: &mut Value) {
        match value {
            Value::List(items) if self.sorted => sort(items),
            Value::Text(bytes) if self.sorted => bytes.sort_unstable(),
            _ => {}
        }
    }

    fn allows(&self, value: &Value, args: &[Value]) -> bool {
        let fits = |length: usize, (low, high): (i64, i64)| (low..=high).contains(&(length as i64));
        match value {
            Value::List(items) => {
                let row_fits = |row: &Value| {
                    row.length().is_none_or(|length| fits(length, self.element_lengths(args)))
                        && (!self.rectangular || row.length() == items[0].length())
                };
                fits(items.len(), self.lengths(args))
                    && items.iter().all(|item| self.allows_content(item, args) && row_fits(item))
                    && self.allows_order(items)
            }
            Value::Text(bytes) => {
                fits(bytes.len(), self.lengths(args)) && self.allows_content(value, args) && self.allows_order(bytes)
            }
            _ => self.allows_content(value, args),
        }
    }

    fn allows_content(&self, value: &Value, args: &[Value]) -> bool {
        match value {
            Value::Int(number) => matches!(self.ints(args), (low, high) if (low..=high).contains(number)),
            Value::Double(number) => matches!(self.reals(args), (low, high) if (low..=high).contains(number)),
            Value::Char(character) => self.is_letter.get(*character as usize) == Some(&true),
            Value::Text(bytes) => bytes.iter().all(|&byte| self.is_letter[usize::from(byte)]),
            Value::Bool(_) | Value::List(_) => true,
        }
    }

    fn allows_order<T: PartialOrd>(&self, items: &[T]) -> bool {
        let all_differ = || {
            let mut ordered: Vec<&T> = items.iter().collect();
            sort(&mut ordered);
            ordered.windows(2).all(|pair| pair[0] != pair[1])
        };
        (!self.sorted || items.is_sorted()) && (!self.distinct || all_differ())
    }
}

/// Sorts values that hold no NaN, which no range allows.
fn sort<T: PartialOrd>(items: &mut [T]) {
    items.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
}

fn within(ends: &[Bound; 2], args: &[Value], (least, most): (i128, i128)) -> (i64, i64) {
    let (low, high) = (ends[0].int(args).max(least), ends[1].int(args).min(most));
    if low > high { (1, 0) } else { (low as i64, high as i64) }
}

fn bounds(span: Option<&Span>, default: [i128; 2], params: &[Param]) -> Result<[Bound; 2], String> {
    let bound = |end: &End| match end {
        End::Int(number) => Ok(Bound::Int((*number).into())),
        End::Real(number) => Ok(Bound::Real(*number)),
        End::Formula(text) => Bound::parse(text, params),
    };
    match span {
        None => Ok(default.map(Bound::Int)),
        Some(Span::Exactly(end)) => Ok([bound(end)?, bound(end)?]),
        Some(Span::Between(ends)) => match ends.as_slice() {
            [low, high] => Ok([bound(low)?, bound(high)?]),
            _ => Err(format!("a range has two ends, `[low, high]`, and this one has {}", ends.len())),
        },
    }
}

/// `a-z` is a range when both ends are digits or letters of one case. Any other `-` is itself.
pub fn alphabet(spelling: &str) -> Result<Vec<u8>, String> {
    if spelling.is_empty() || !spelling.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
        return Err("`alphabet` takes one or more printable ASCII characters, such as \"01\" or \"a-z\"".into());
    }
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    let (mut letters, mut rest) = (Vec::new(), spelling.as_bytes());
    while let [first, after @ ..] = rest {
        rest = match after {
            [b'-', last, after @ ..] if first < last && classes.iter().any(|class| class(first) && class(last)) => {
                letters.extend(*first..=*last);
                after
            }
            _ => {
                letters.push(*first);
                after
            }
        };
    }
    letters.sort_unstable();
    letters.dedup();
    Ok(letters)
}
