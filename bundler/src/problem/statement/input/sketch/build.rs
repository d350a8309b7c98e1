//! Builds the outline of variables from the layout's folded rows. Each run becomes a list, and each block is inlined
//! where its name appears.

use std::collections::BTreeSet;

use super::{FoldedRows, Sketch};
use crate::problem::formula::term::{Arithmetic, Term};
use crate::problem::statement::input::FormatError;
use crate::problem::statement::input::linear::{Linear, normal};
use crate::problem::statement::input::meaning::resolve_in_layout;
use crate::problem::statement::input::outline::{
    Axis, InputOutline, InputVariable, OutlinePart, Subscript, VariableKind,
};
use crate::problem::statement::input::terms::{DotsRun, as_reference, index_at, minus, reference};

/// The deepest that the layout's lists may nest. It is below the formula language's limit, because a condition needs a
/// few loops of its own.
const MAX_DEPTH: usize = 5;
const MAX_VARIABLES: usize = 200;

/// The decisions that the layout's notation leaves open, and that the samples or the constraints settle.
#[derive(Clone, Default, PartialEq)]
pub struct Choices {
    /// The names whose rows are single strings, with no spaces between the items.
    pub joined: BTreeSet<String>,
    /// The names that are literal words rather than variables, such as the `add` of a query `add x`.
    pub literal: BTreeSet<String>,
}

struct OutlineBuilder<'a> {
    sketch: &'a Sketch,
    choices: &'a Choices,
    outline: InputOutline,
    /// The axes that enclose the current item, outermost first.
    axes: Vec<usize>,
    open_blocks: Vec<&'a str>,
    line: usize,
}

impl Sketch {
    /// Builds the outline under these choices. Fields default to integers, until the samples show otherwise.
    pub fn outline(&self, choices: &Choices) -> Result<InputOutline, FormatError> {
        let (outline, axes, open_blocks) = Default::default();
        let mut builder = OutlineBuilder { sketch: self, choices, outline, axes, open_blocks, line: 1 };
        let parts = builder.rows(&self.layout.folded, &self.layout)?;
        for (name, forms) in &self.blocks {
            let all = self.blocks.values().flatten().chain([&self.layout]).flat_map(|rows| &rows.folded);
            if !all.flat_map(Term::walk).filter_map(as_reference).any(|(used, _)| used.eq_ignore_ascii_case(name)) {
                return Err(FormatError::at(
                    forms[0].written[0].0,
                    format!("the layout never uses the block `{name}`"),
                ));
            }
        }
        Ok(InputOutline { parts, ..builder.outline })
    }

    /// Returns the names that form a run of their own within a row, such as `c_1 ... c_N`. Such a run may be one string
    /// with no spaces.
    pub fn joinable(&self) -> BTreeSet<String> {
        let rows = self.blocks.values().flatten().chain([&self.layout]).flat_map(|rows| &rows.written);
        let runs = rows.flat_map(|(_, row)| row.parts()).filter_map(DotsRun::of).filter(|run| run.period.len() == 1);
        runs.filter_map(|run| Some(as_reference(&run.period[0])?.0.to_owned())).collect()
    }

    /// Returns the names that start one of a block's several forms. Each may be a keyword that identifies its form.
    pub fn keywords(&self) -> BTreeSet<String> {
        let forms = self.blocks.values().filter(|forms| forms.len() > 1).flatten();
        let openings = forms.filter_map(|form| as_reference(form.written[0].1.parts().first()?));
        openings.filter(|(_, subscripts)| subscripts.is_empty()).map(|(name, _)| name.to_owned()).collect()
    }
}

/// Returns the first name or literal in a row.
fn opening(row: &Term) -> Option<&Term> {
    row.walk().find(|part| matches!(part, Term::Text(_)))
}

impl<'a> OutlineBuilder<'a> {
    fn error(&self, what: String) -> FormatError {
        FormatError::at(self.line, what)
    }

    fn rows(&mut self, rows: &[Term], source: &FoldedRows) -> Result<Vec<OutlinePart>, FormatError> {
        let mut parts = Vec::new();
        for row in rows {
            let like = source.written.iter().filter(|(_, written)| opening(written) == opening(row));
            self.line = like.map(|&(line, _)| line).min_by_key(|&line| (line < self.line, line)).unwrap_or(self.line);
            if let Some(run) = DotsRun::of(row) {
                parts.push(self.repeat(&run, |builder, rows| builder.rows(rows, source))?);
            } else if let Some(block) = self.block(row)? {
                parts.extend(block);
            } else {
                parts.push(OutlinePart::Line(self.line, self.words(row.parts())?));
            }
        }
        Ok(parts)
    }

    fn words(&mut self, words: &[Term]) -> Result<Vec<OutlinePart>, FormatError> {
        let mut parts = Vec::new();
        for (at, word) in words.iter().enumerate() {
            parts.push(match (word, as_reference(word), DotsRun::of(word)) {
                (Term::Text(text), ..) => OutlinePart::Literal(text.clone()),
                (_, Some((name, [])), _) if self.is_literal(name, at) => OutlinePart::Literal(name.into()),
                (_, Some((name, subscripts)), _) => self.field(name, subscripts, VariableKind::Whole)?,
                (.., Some(run)) => self.run_of_words(&run)?,
                _ => return Err(self.error("cannot read this row of the layout".into())),
            });
        }
        Ok(parts)
    }

    /// Returns whether a name is a literal word. One that starts a form is literal if it already names a variable, as
    /// when `Q x` is a query and `Q` is also the number of queries.
    fn is_literal(&self, name: &str, place: usize) -> bool {
        let opens_form = place == 0 && self.axes.last().is_some_and(|&axis| self.outline.axes[axis].selector.is_some());
        let is_in_use = self.outline.variables.iter().any(|it| it.stem == name && self.axes.starts_with(&it.axes));
        (opens_form && is_in_use) || self.choices.literal.contains(name)
    }

    fn run_of_words(&mut self, run: &DotsRun) -> Result<OutlinePart, FormatError> {
        let words = run.at(&index_at(self.axes.len()));
        if let [only] = &words[..]
            && let Some((name, subscripts)) = as_reference(only)
        {
            if run.count == Term::call("bars", [reference(name, Vec::new())]) {
                return self.field(name, &[], VariableKind::Word);
            }
            if self.choices.joined.contains(name) {
                return self.field(name, subscripts, VariableKind::Letters(self.number(&run.count)?));
            }
        }
        self.repeat(run, Self::words)
    }

    fn repeat(
        &mut self,
        run: &DotsRun,
        body: impl FnOnce(&mut Self, &[Term]) -> Result<Vec<OutlinePart>, FormatError>,
    ) -> Result<OutlinePart, FormatError> {
        let period = run.at(&index_at(self.axes.len()));
        let axis = self.open(Axis { count: self.number(&run.count)?, selector: None })?;
        let parts = body(self, &period)?;
        self.axes.pop();
        Ok(OutlinePart::Repeat(axis, parts))
    }

    fn open(&mut self, axis: Axis) -> Result<usize, FormatError> {
        if self.axes.len() == MAX_DEPTH {
            return Err(self.error(format!("the layout is nested over the limit of {MAX_DEPTH} deep")));
        }
        self.axes.push(self.outline.axes.len());
        self.outline.axes.push(axis);
        Ok(self.outline.axes.len() - 1)
    }

    fn number(&self, term: &Term) -> Result<Term, FormatError> {
        let what = "the count of these dots has to be made of numbers that the layout gives before them";
        resolve_in_layout(term, &self.outline, &self.axes).ok_or_else(|| self.error(what.into()))
    }

    /// Inlines the block that `row` names. Returns `None` if the row is not the name of a block.
    fn block(&mut self, row: &Term) -> Result<Option<Vec<OutlinePart>>, FormatError> {
        let Some((name, subscripts)) = (if let [only] = row.parts() { as_reference(only) } else { None }) else {
            return Ok(None);
        };
        // Block names ignore case, so a single letter with no subscript is never taken for one. Otherwise the count `Q`
        // would be mistaken for one of the rows `q_1` to `q_Q`.
        if name.len() == 1 && subscripts.is_empty() {
            return Ok(None);
        }
        let Some((name, forms)) = self.sketch.blocks.get_key_value(&name.to_lowercase()) else { return Ok(None) };
        if self.open_blocks.contains(&name.as_str()) {
            return Err(self.error(format!("the block `{name}` is inside itself")));
        }
        // A block's row such as `2 l_i r_i` uses `i` for the number of the current query, so replace it with the
        // subscript that the layout puts on the block's name. The same goes for `j`, `q` and `t`.
        let numbered = |form: &FoldedRows| -> Vec<Term> {
            let number = subscripts.first().cloned().unwrap_or(Term::name("i"));
            form.folded
                .iter()
                .map(|row| {
                    ["i", "j", "q", "t"]
                        .iter()
                        .fold(row.clone(), |row, index| row.replaced(&Term::name(index), &number))
                })
                .collect()
        };
        self.open_blocks.push(name);
        let parts = if let [only] = &forms[..] {
            self.rows(&numbered(only), only)?
        } else {
            let selector = self.add(&format!("the form of {name}"), Vec::new(), VariableKind::Selector(forms.len()))?;
            let mut form_parts = Vec::new();
            for (number, form) in forms.iter().enumerate() {
                let distance =
                    Term::call("abs", [minus(self.outline.variables[selector].element(), Term::Int(number as i128))]);
                let count = Term::call("max", [Term::Int(0), Term::Int(1).with(Arithmetic::Subtract, distance)]);
                self.open(Axis { count, selector: Some(selector) })?;
                form_parts.push(self.rows(&numbered(form), form)?);
                self.axes.pop();
            }
            vec![OutlinePart::Choice(selector, form_parts)]
        };
        self.open_blocks.pop();
        Ok(Some(parts))
    }

    fn field(&mut self, stem: &str, written: &[Term], kind: VariableKind) -> Result<OutlinePart, FormatError> {
        let mut subscripts = Vec::new();
        for subscript in written {
            let is_counted = |depth: &usize| {
                let is_in_use =
                    subscripts.iter().any(|it| matches!(it, Subscript::Counter { depth: other, .. } if other == depth));
                !is_in_use && subscript.walk().any(|part| *part == index_at(*depth))
            };
            let Some(depth) = (0..=self.axes.len()).rfind(is_counted) else {
                subscripts.push(Subscript::Label(normal(subscript)));
                continue;
            };
            let Some((1, first)) = Linear::of(subscript).and_then(|it| it.isolate(&index_at(depth))) else {
                return Err(self.error(format!("the subscripts of `{stem}` have to count up by one")));
            };
            subscripts.push(Subscript::Counter { depth, first: self.number(&first.term())? });
        }
        let is_twin = |other: &InputVariable| {
            other.stem == stem && other.subscripts == subscripts && !self.is_in_other_form(other)
        };
        if self.outline.variables.iter().any(is_twin) {
            return Err(self.error(format!("`{stem}` stands twice in the layout; give each value a name of its own")));
        }
        self.add(stem, subscripts, kind).map(OutlinePart::Field)
    }

    /// Returns whether `variable` belongs to another form of the current block, or to another use of that block.
    fn is_in_other_form(&self, variable: &InputVariable) -> bool {
        let is_elsewhere = |axis: &usize| !self.axes.contains(axis);
        !self.open_blocks.is_empty() && variable.axes.iter().any(is_elsewhere)
    }

    fn add(&mut self, stem: &str, subscripts: Vec<Subscript>, kind: VariableKind) -> Result<usize, FormatError> {
        if self.outline.variables.len() == MAX_VARIABLES {
            return Err(self.error(format!("the layout is over the limit of {MAX_VARIABLES} names")));
        }
        let mut name = stem.to_owned();
        for subscript in &subscripts {
            if let Subscript::Label(label) = subscript {
                name += &format!("_{}", as_reference(label).map_or(label.to_string(), |(name, _)| name.to_owned()));
            }
        }
        while self.outline.find(&name).is_some() {
            name.push('\'');
        }
        self.outline.variables.push(InputVariable {
            name,
            stem: stem.into(),
            subscripts,
            axes: self.axes.clone(),
            kind,
        });
        Ok(self.outline.variables.len() - 1)
    }
}
