//! Interprets the sentences that give a string a format, and resolves later references to the format's fields.

use super::super::knowledge::NamedField;
use super::super::logic::{all_of, truth};
use super::symbols::symbol;
use super::{PartSelection, SentenceInterpreter, gives_a_format};
use crate::problem::constraints::format::{self, StringPiece};
use crate::problem::constraints::{Declared, DeclaredRange, End, column_name, scope_of};
use crate::problem::formula::FormulaType;
use crate::problem::formula::term::{Term, TermHead};
use crate::problem::signature::{Scalar, Type};
use crate::problem::statement::pattern;

/// The name of the grammar's function for the concatenation of a list's strings.
const JOINED: &str = "joined";

/// Returns the `list` of `joined(list)`. Any other term is returned unchanged.
pub fn unjoined(text: Term) -> Term {
    if let Some((JOINED, [list])) = text.as_call() { list.clone() } else { text }
}

impl SentenceInterpreter<'_, '_> {
    /// Returns the parameter that `term` is or is an element of, and the subscript if it is an element.
    fn place(&self, term: &Term) -> Option<(usize, Option<Term>)> {
        match (term, term.as_call()) {
            (_, Some((JOINED, [list]))) => Some((self.known.param(list.as_name()?)?, None)),
            (Term::Node(TermHead::At, pair), _) => Some((self.known.param(pair[0].as_name()?)?, Some(pair[1].clone()))),
            _ => Some((self.known.param(term.as_name()?)?, None)),
        }
    }

    pub(super) fn format_of(&self, term: &Term) -> Option<&Declared> {
        let (param, row) = self.place(term)?;
        let is_whole_text =
            row.is_none() || (self.known.params[param].ty.is_list && !self.known.declared[param].joined);
        Some(&self.known.declared[param]).filter(|declared| declared.format.is_some() && is_whole_text)
    }

    /// Declares a string's format from a quoted template such as "box W:H". A word in the template is a field if it is
    /// in angle brackets or the constraints also use it outside quotations.
    pub(super) fn declare_quoted(&mut self, text: &Term, quoted: &str, separator: Option<&str>) -> Option<Term> {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for word in pattern!(r"<[a-z][\w -]*>|[a-z]\w*").find_iter(quoted) {
            let mut names = vec![word.as_str().to_owned()];
            if !word.as_str().starts_with('<') && !self.spoken_of.contains(word.as_str()) {
                // An unknown word may be several one-letter fields run together, such as "xy".
                names = word.as_str().chars().map(String::from).collect();
            }
            if names.iter().all(|name| name.starts_with('<') || self.spoken_of.contains(name)) {
                if word.start() > end {
                    pieces.push(StringPiece::Literal(quoted[end..word.start()].to_owned()));
                }
                pieces.extend(names.into_iter().map(StringPiece::Field));
                end = word.end();
            }
        }
        if end < quoted.len() {
            pieces.push(StringPiece::Literal(quoted[end..].to_owned()));
        }
        self.declare(text, pieces, separator)
    }

    /// Declares that `text` has the format `pieces`, whose fields are named as the statement spells them.
    pub(super) fn declare(
        &mut self,
        text: &Term,
        mut pieces: Vec<StringPiece>,
        separator: Option<&str>,
    ) -> Option<Term> {
        let (param, row) = self.place(text).filter(|_| self.is_asserted)?;
        let (ty, joined) = (self.known.params[param].ty, matches!(text.as_call(), Some((JOINED, _))));
        let is_every_row = row.as_ref().is_some_and(|row| self.quantified().contains(row));
        let is_all_of_param = ty.is_list == (is_every_row || joined) && row.is_some() == is_every_row;
        if ty.scalar != Scalar::String || !is_all_of_param {
            return None;
        }
        let mut fields = Vec::new();
        for piece in &mut pieces {
            if let StringPiece::Field(symbol) = piece {
                let name = symbol.trim_matches(['<', '>']).replace([' ', '-'], "_");
                fields.push(NamedField { symbol: std::mem::replace(symbol, name.clone()), param, name });
            }
        }
        let declared = &mut self.known.declared[param];
        let keys = (Some(format::spelling(&pieces)), separator.map(str::to_owned), joined);
        if declared.format.is_some() {
            return ((declared.format.clone(), declared.separator.clone(), declared.joined) == keys)
                .then(|| truth(true));
        }
        (declared.format, declared.separator, declared.joined) = keys;
        self.type_fields(param, &fields, &pieces)?;
        self.known.fields.extend(fields);
        self.known.scope = scope_of(self.known.params, &self.known.declared)?;
        Some(truth(true))
    }

    /// Declares that the string `text` is a list of items with a separator, such as "1,2,3". `item` holds one item's
    /// format, the noun for its fields, such as "numbers", and a predicate that each field satisfies.
    pub(super) fn list_of(&mut self, text: Term, item: &[Term], separator: &str, amount: &Term) -> Option<Term> {
        let [Term::Text(spelling), Term::Text(noun), predicate] = item else { return None };
        self.declare(&text, format::pieces(spelling).ok()?, Some(separator))?;
        let fields = Term::call("each", [Term::call(noun, [Term::call("known", [text.clone()])])]);
        let count = self.count_of("items", &text)?;
        Some(all_of(vec![self.say(&fields, predicate)?, self.of(count, amount)?]))
    }

    /// Infers the type of each field. All are first parsed as strings, and a field becomes a number if it is one in
    /// every example.
    fn type_fields(&mut self, param: usize, fields: &[NamedField], pieces: &[StringPiece]) -> Option<()> {
        let text = Declared { ty: Some(Type { scalar: Scalar::String, is_list: false }), ..Declared::default() };
        self.known.declared[param].fields = fields.iter().map(|field| (field.name.clone(), text.clone())).collect();
        // When two fields have no separator between them, assume that the first is one character long.
        for pair in pieces.windows(2) {
            if let [StringPiece::Field(name), StringPiece::Field(_)] = pair {
                self.known.declared[param].fields.get_mut(name)?.length = Some(DeclaredRange::Exactly(End::Int(1)));
            }
        }
        let formats = self.known.formats()?;
        let (format, _) = formats.domains[param].format.as_ref()?;
        let examples =
            self.known.examples.iter().map(|case| format.read(&case.args[param])).collect::<Option<Vec<_>>>()?;
        for (column, field) in fields.iter().enumerate() {
            let values = examples.iter().flat_map(|columns| columns[column].leaves());
            let values: Vec<&str> = values.map(|value| str::from_utf8(value.as_text()?).ok()).collect::<Option<_>>()?;
            let width = values.first()?.len();
            if values.iter().all(|value| value.parse::<i64>().is_ok() && !value.starts_with('+')) {
                // A field named by one repeated letter, as in "HH:MM", is zero-padded to that many digits.
                let is_repeated_letter = field.symbol.bytes().all(|letter| letter == field.symbol.as_bytes()[0]);
                let is_padded = width > 1 && is_repeated_letter && field.symbol.len() == width;
                let digits = u8::try_from(width).ok().filter(|_| is_padded);
                self.known.declared[param]
                    .fields
                    .insert(field.name.clone(), Declared { digits, ..Declared::default() });
            }
        }
        Some(())
    }

    fn fields_called(&self, name: &str) -> Vec<NamedField> {
        let bare = |symbol: &str| symbol.trim_matches(['<', '>']).to_owned();
        let called =
            |name: &str| self.known.fields.iter().filter(|it| bare(&it.symbol) == bare(name)).cloned().collect();
        let exact: Vec<NamedField> = called(name);
        if exact.is_empty() { name.strip_suffix('s').map_or(exact, called) } else { exact }
    }

    /// Returns the parameters to interpret `claim` for, one at a time, when it names a field that several parameters
    /// have. Otherwise returns a single `None`.
    pub(super) fn owners(&self, claim: &Term) -> Vec<Option<usize>> {
        let mut fields = claim.walk().filter_map(symbol).map(|name| self.fields_called(name));
        let shared = fields.find(|fields| fields.len() > 1).filter(|_| !gives_a_format(claim));
        shared.map_or(vec![None], |fields| fields.iter().map(|field| Some(field.param)).collect())
    }

    /// Selects all the values of a field, or only those in one `row`. Fields of the same parameter share their indices.
    fn values(&self, field: &NamedField, row: Option<Term>) -> PartSelection {
        let (param, declared) = (&self.known.params[field.param], &self.known.declared[field.param]);
        let mut selection =
            PartSelection { term: Term::Name(column_name(&param.name, &field.name)), indices: Vec::new() };
        let has_rows = param.ty.is_list && !declared.joined;
        let levels = [("row", has_rows, row), ("item", declared.separator.is_some(), None)];
        for (level, _, subscript) in levels.into_iter().filter(|(_, exists, _)| *exists) {
            let index = format!("${level}{}", field.param);
            if subscript.is_none() {
                selection.indices.push(index.clone());
            }
            selection.term = selection.term.at(subscript.unwrap_or(Term::Name(index)));
        }
        selection
    }

    pub(super) fn field(&self, name: &str) -> Option<Term> {
        let fields = self.fields_called(name);
        let field = fields.iter().find(|field| Some(field.param) == self.owner).or(fields.last())?;
        Some(self.values(field, None).term)
    }

    /// Selects the values of a field for a phrase such as "each W" or "each W in boxes".
    pub(super) fn instances(&mut self, arguments: &[Term]) -> Option<Vec<PartSelection>> {
        let mut fields = self.fields_called(symbol(arguments.first()?)?);
        let mut row = None;
        if let Some(text) = arguments.get(1) {
            let text = self.meaning(text)?;
            let param;
            (param, row) = self.place(&text)?;
            fields.retain(|field| field.param == param);
        } else if fields.len() > 1 {
            fields.retain(|field| self.owner.is_none_or(|owner| owner == field.param));
        }
        Some(fields.iter().map(|field| self.values(field, row.clone())).collect())
    }

    /// Selects the values of each field of `text` that a noun such as "numbers" or "words" refers to.
    pub(super) fn field_values(&self, noun: &str, text: &Term) -> Option<Vec<PartSelection>> {
        let (param, row) = self.place(text)?;
        let fields = self.known.fields.iter().filter(|field| field.param == param);
        let mut selections: Vec<PartSelection> = fields.map(|field| self.values(field, row.clone())).collect();
        match noun {
            "numbers" | "values" => selections.retain(|it| self.kind(&it.term) == Some(FormulaType::Whole)),
            "words" => selections.retain(|it| self.kind(&it.term) == Some(FormulaType::Text)),
            "items" if selections.len() > 1 => {
                let indices = selections[0].indices.clone();
                let term = Term::Node(TermHead::List, selections.drain(..).map(|it| it.term).collect());
                selections.push(PartSelection { term, indices });
            }
            _ => {}
        }
        Some(selections)
    }

    /// Builds the number of field values that `noun` refers to, in one string or in total over a list of strings.
    pub(super) fn count_of(&self, noun: &str, text: &Term) -> Option<Term> {
        let selections = self.field_values(noun, text)?;
        let PartSelection { term, indices } = selections.first()?;
        let Some((_, outer)) = indices.split_last() else { return Some(Term::Int(selections.len() as i128)) };
        let first_field = if let Term::Node(TermHead::List, fields) = term { &fields[0] } else { term };
        let items = first_field.parts()[0].clone();
        (selections.len() == 1)
            .then(|| if outer.is_empty() { items.length() } else { self.total_length(items.parts()[0].clone()) })
    }

    /// Returns `value` as a number. A string is given a format of one numeric field, and that field is returned.
    pub(super) fn as_number(&mut self, value: Term) -> Option<Term> {
        if self.kind(&value).is_some_and(|kind| kind.is_number()) || matches!(value.as_call(), Some(("unknown", _))) {
            return Some(value);
        }
        self.declare(&value, vec![StringPiece::Field("number".into())], None)?;
        self.field_values("numbers", &value)?.pop().map(|only| only.term)
    }

    /// Returns the variable that holds all the values of a formatted parameter's field, if it has only one field.
    pub(super) fn only_column(&self, text: &Term) -> Option<Term> {
        let [only] = &self.field_values("items", text)?[..] else { return None };
        only.term
            .walk()
            .find(|part| part.as_name().is_some())
            .filter(|_| !matches!(only.term, Term::Node(TermHead::List, _)))
            .cloned()
    }

    /// Declares that a numeric field is zero-padded to `digits` digits.
    pub(super) fn pad(&mut self, value: &Term, digits: i128) -> Option<Term> {
        let (param, field) = value.walk().find_map(Term::as_name)?.split_once('.').filter(|_| self.is_asserted)?;
        let param = self.known.param(param)?;
        self.known.declared[param].fields.get_mut(field).filter(|field| field.ty.is_none())?.digits =
            Some(digits.try_into().ok()?);
        Some(truth(true))
    }

    /// Returns the parameter that a sentence means when it names none. Among those that `is_meant` accepts, that is the
    /// topic of the bullet point, or else the only one.
    pub(super) fn only_param(&self, is_meant: impl Fn(&Declared) -> bool) -> Option<Term> {
        let meant: Vec<&Declared> = self.known.declared.iter().filter(|declared| is_meant(declared)).collect();
        let topic = meant.iter().find(|declared| declared.name.is_some() && declared.name == self.known.topic);
        topic.or(meant.first().filter(|_| meant.len() == 1))?.name.as_deref().map(Term::name)
    }
}
