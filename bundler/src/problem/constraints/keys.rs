//! Validates the metadata keys of a variable and builds its domain from them, with a default for each missing key.

use super::format::{self, FieldSpelling, FormatTarget};
use super::variables::{DeclaredVariable, VariableOrigin};
use super::{
    Alphabet, Declared, DeclaredRange, Domain, End, Leaf, Level, MAX_LENGTH, Range, SortOrder, StringFormat,
    VariableRole,
};
use crate::problem::formula::{Environment, Formula, FormulaScope};
use crate::problem::signature::Scalar;

const USUAL: Range = (1, 50);
const ANY_LENGTH: Range = (0, MAX_LENGTH as i64);

pub(super) fn domain(
    variable: &DeclaredVariable,
    all: &[DeclaredVariable],
    scope: &FormulaScope,
    assumed: &mut Vec<String>,
) -> Result<Domain, String> {
    check_keys(variable, assumed)?;
    let DeclaredVariable { ty, declared, .. } = variable;
    let reader = KeyReader { scope, all };
    let mut levels = reader.column_levels(variable)?;
    if ty.is_list {
        levels.push(reader.outer_level(declared, USUAL, 0)?);
    }
    if ty.scalar == Scalar::String {
        let is_open = declared.words.is_some() || declared.format.as_ref().is_some_and(|_| !is_repeated(declared));
        let default = if is_open { ANY_LENGTH } else { USUAL };
        levels.push(match ty.is_list {
            true => Level {
                lengths: reader.lengths("element-length", &declared.element_length, default, 1)?,
                same_as: None,
                is_even: declared.rectangular,
            },
            false => reader.outer_level(declared, default, levels.len())?,
        });
    }
    let leaf = match ty.scalar {
        Scalar::Int | Scalar::Long => {
            let representable = representable(variable);
            Leaf::Whole {
                range: reader.wholes("range", &declared.range, USUAL, representable, levels.len())?,
                representable,
            }
        }
        Scalar::Double => Leaf::Real(reader.reals(&declared.range, levels.len())?),
        Scalar::Bool => Leaf::Truth,
        Scalar::Char => Leaf::Letter(alphabet(declared)?),
        Scalar::String => Leaf::Text { alphabet: alphabet(declared)?, words: words(declared)? },
    };
    let (sorted, format) = (declared.sorted.then_some(SortOrder::Rising), reader.format(variable)?);
    Ok(Domain { levels, leaf, role: VariableRole::Value, sorted, distinct: declared.distinct, format })
}

fn is_repeated(declared: &Declared) -> bool {
    declared.separator.is_some()
}

fn check_keys(variable: &DeclaredVariable, assumed: &mut Vec<String>) -> Result<(), String> {
    let DeclaredVariable { name, ty, declared, origin, .. } = variable;
    let is_param = !matches!(origin, VariableOrigin::Column { .. });
    let has_numbers = matches!(ty.scalar, Scalar::Int | Scalar::Long | Scalar::Double);
    let has_strings = ty.scalar == Scalar::String;
    let has_rows = ty.is_list && has_strings;
    let is_ordered = is_param && ty.is_sequence();
    let is_tied = declared.same_length_as.is_some();
    let is_free_text = declared.words.is_none() && declared.format.is_none();
    let needs_width = is_free_text || declared.joined || (is_repeated(declared) && declared.items.is_none());
    // Each row has a key, whether it is set, whether it applies to this type, and whether leaving it out forces the
    // tool to guess its value, which is then noted in `assumed`.
    for (key, is_set, fits, needed) in [
        ("length", declared.length.is_some(), ty.is_sequence(), !is_tied && (ty.is_list || needs_width)),
        ("same-length-as", is_tied, is_ordered, false),
        ("range", declared.range.is_some(), has_numbers, true),
        ("element-length", declared.element_length.is_some(), has_rows, needs_width),
        ("alphabet", declared.alphabet.is_some(), has_strings || ty.scalar == Scalar::Char, is_free_text),
        ("words", declared.words.is_some(), has_strings && declared.format.is_none(), false),
        ("rectangular", declared.rectangular, has_rows, false),
        ("sorted", declared.sorted, is_ordered, false),
        ("distinct", declared.distinct, is_ordered, false),
        ("format", declared.format.is_some(), is_param && has_strings, false),
        ("joined", declared.joined, has_rows, false),
        ("digits", declared.digits.is_some(), !is_param && has_numbers, false),
    ] {
        if is_set && !fits {
            let what = if is_param { "" } else { "a field " };
            return Err(format!("`{key}` does not apply to `{name}`, which is {what}of type {ty}"));
        }
        if !is_set && fits && needed {
            assumed.push(format!("the {key} of {name}"));
        }
    }
    for (key, is_set, needs, has) in [
        ("fields", !declared.fields.is_empty(), "format", declared.format.is_some()),
        ("separator", is_repeated(declared), "format", declared.format.is_some()),
        ("joined", declared.joined, "format", declared.format.is_some()),
        ("items", declared.items.is_some(), "separator", is_repeated(declared)),
    ] {
        if is_set && !has {
            return Err(format!("`{key}` needs a `{needs}`"));
        }
    }
    if declared.separator.as_ref().is_some_and(String::is_empty)
        || declared.digits.is_some_and(|it| !(1..=18).contains(&it))
    {
        return Err("`separator` takes one or more characters, and `digits` a number from 1 to 18".into());
    }
    Ok(())
}

fn representable(variable: &DeclaredVariable) -> Range {
    match variable.declared.digits {
        Some(digits) => (1 - 10_i64.pow(digits.into()), 10_i64.pow(digits.into()) - 1),
        None if variable.ty.scalar == Scalar::Int => (i32::MIN.into(), i32::MAX.into()),
        None => (i64::MIN, i64::MAX),
    }
}

fn alphabet(declared: &Declared) -> Result<Alphabet, String> {
    match (&declared.alphabet, &declared.words) {
        (Some(spelling), _) => Alphabet::read(spelling),
        (None, Some(words)) => Ok(Alphabet::of(words.concat().bytes())),
        (None, None) if declared.format.is_some() => Ok(Alphabet::printable()),
        (None, None) => Alphabet::read("a-z"),
    }
}

fn words(declared: &Declared) -> Result<Vec<Vec<u8>>, String> {
    let Some(words) = &declared.words else { return Ok(Vec::new()) };
    if words.is_empty() || !Alphabet::printable().has_all(words.concat().as_bytes()) {
        return Err("`words` takes one or more strings of printable ASCII".into());
    }
    let mut words: Vec<Vec<u8>> = words.iter().map(|word| word.clone().into_bytes()).collect();
    words.sort();
    words.dedup();
    Ok(words)
}

struct KeyReader<'a> {
    scope: &'a FormulaScope,
    all: &'a [DeclaredVariable],
}

impl KeyReader<'_> {
    /// Returns the list levels of the variable that holds all the values of one field of a formatted string. It has one
    /// level if the parameter is a list of strings, and another if each string repeats the format, as "1,2,3" does.
    fn column_levels(&self, variable: &DeclaredVariable) -> Result<Vec<Level>, String> {
        let VariableOrigin::Column { first, holder, is_repeated } = variable.origin else { return Ok(Vec::new()) };
        let (owner, mut levels) = (&self.all[variable.param].declared, Vec::new());
        if holder == FormatTarget::EachElement {
            levels.push(self.outer_level(owner, USUAL, 0)?);
        }
        if is_repeated {
            let lengths = self.lengths("items", &owner.items, most_items(owner, holder), levels.len())?;
            levels.push(Level { lengths, same_as: None, is_even: false });
        }
        if self.all[first].name != variable.name {
            let any = || [ANY_LENGTH.0, ANY_LENGTH.1].map(|end| Formula::Int(end.into()));
            levels.fill_with(|| Level { lengths: any(), same_as: Some(first), is_even: false });
        }
        Ok(levels)
    }

    fn outer_level(&self, declared: &Declared, default: Range, depth: usize) -> Result<Level, String> {
        let mut same_as = None;
        if let Some(name) = &declared.same_length_as {
            let length = self.scope.bound(&format!("len({name})").parse()?, 0)?;
            same_as = length.variables().pop();
        }
        let default = if same_as.is_some() { ANY_LENGTH } else { default };
        Ok(Level { lengths: self.lengths("length", &declared.length, default, depth)?, same_as, is_even: false })
    }

    fn lengths(
        &self,
        key: &str,
        span: &Option<DeclaredRange>,
        default: Range,
        depth: usize,
    ) -> Result<[Formula; 2], String> {
        self.wholes(key, span, default, ANY_LENGTH, depth)
    }

    fn wholes(
        &self,
        key: &str,
        span: &Option<DeclaredRange>,
        default: Range,
        (least, most): Range,
        depth: usize,
    ) -> Result<[Formula; 2], String> {
        let mut ends = self.ends(key, span, default, depth)?;
        for end in ends.iter_mut().filter(|end| end.is_constant()) {
            let is_fraction = matches!(end, Formula::Real(number) if number.fract() != 0.0);
            let whole = Environment::at(&[], &[]).int(end).filter(|_| !is_fraction && constant(end).is_some());
            let whole = whole.filter(|whole| (least.into()..=most.into()).contains(whole));
            *end = Formula::Int(whole.ok_or_else(|| format!("`{key}` takes whole numbers from {least} to {most}"))?);
        }
        Ok(ends)
    }

    fn reals(&self, span: &Option<DeclaredRange>, depth: usize) -> Result<[Formula; 2], String> {
        let ends = self.ends("range", span, USUAL, depth)?;
        let is_finite = ends.iter().all(|end| !end.is_constant() || constant(end).is_some());
        if is_finite { Ok(ends) } else { Err("`range` takes finite numbers".into()) }
    }

    fn ends(
        &self,
        key: &str,
        span: &Option<DeclaredRange>,
        default: Range,
        depth: usize,
    ) -> Result<[Formula; 2], String> {
        let bound = |end: &End| match end {
            End::Int(number) => Ok(Formula::Int((*number).into())),
            End::Real(number) => Ok(Formula::Real(*number)),
            End::Formula(text) => self.scope.bound(&text.parse()?, depth),
        };
        let ends = match span {
            None => [default.0, default.1].map(|end| Formula::Int(end.into())),
            Some(DeclaredRange::Exactly(end)) => [bound(end)?, bound(end)?],
            Some(DeclaredRange::Between(ends)) => match ends.as_slice() {
                [low, high] => [bound(low)?, bound(high)?],
                _ => return Err(format!("a range has two ends, `[low, high]`, and this one has {}", ends.len())),
            },
        };
        match constant(&ends[0]).zip(constant(&ends[1])) {
            Some((low, high)) if low > high => Err(format!("`{key}` is empty: its low end is above its high end")),
            _ => Ok(ends),
        }
    }

    fn format(&self, variable: &DeclaredVariable) -> Result<Option<(StringFormat, std::ops::Range<usize>)>, String> {
        let VariableOrigin::Formatted { pieces, holder, first_column } = &variable.origin else { return Ok(None) };
        let columns = *first_column..first_column + format::field_names(pieces).count();
        let mut spellings = Vec::new();
        for DeclaredVariable { ty, declared, .. } in &self.all[columns.clone()] {
            spellings.push(match (ty.scalar, &declared.length) {
                (Scalar::String, Some(DeclaredRange::Exactly(End::Int(length)))) => {
                    FieldSpelling::Text { alphabet: alphabet(declared)?.into(), length: usize::try_from(*length).ok() }
                }
                (Scalar::String, _) => FieldSpelling::Text { alphabet: alphabet(declared)?.into(), length: None },
                _ => FieldSpelling::Number(declared.digits),
            });
        }
        let separator = variable.declared.separator.clone();
        Ok(Some((StringFormat { pieces: pieces.clone(), spellings, separator, holder: *holder }, columns)))
    }
}

/// Evaluates a bound that refers to no variable. Returns `None` for any other, or if the result is not finite.
fn constant(end: &Formula) -> Option<f64> {
    end.is_constant().then(|| Environment::at(&[], &[]).real(end)).flatten().filter(|number| number.is_finite())
}

/// Returns the default range for the number of items in a string, for when the `items` key is missing: up to as many as
/// fit in the string, and zero only if the string may be empty.
fn most_items(declared: &Declared, holder: FormatTarget) -> Range {
    let ends = |span: &Option<DeclaredRange>| match span {
        Some(DeclaredRange::Between(ends)) => match ends[..] {
            [End::Int(low), End::Int(high)] => (low, high),
            _ => USUAL,
        },
        Some(DeclaredRange::Exactly(End::Int(exact))) => (*exact, *exact),
        _ => USUAL,
    };
    let (outer, inner) = (ends(&declared.length), ends(&declared.element_length));
    let (shortest, longest) = match holder {
        FormatTarget::String => outer,
        FormatTarget::EachElement => inner,
        FormatTarget::Joined => (outer.0.min(inner.0), outer.1.saturating_mul(inner.1)),
    };
    (shortest.clamp(0, 1), (longest / 2 + 1).clamp(1, ANY_LENGTH.1))
}
