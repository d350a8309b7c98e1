//! Classifies the lines of `format.txt` as the layout, its named blocks or the constraints. Each line is judged mainly
//! by its own content, so blank lines, a title, headings and introductory sentences do no harm, in whatever order the
//! statement's sections were pasted.

use super::grammar::GRAMMAR;
use super::notation::{plain, unfolded};
use super::{FormatError, MAX_LINES};
use crate::problem::statement::pattern;

const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone)]
pub struct FormatLine {
    pub number: usize,
    pub written: String,
    /// The line with LaTeX and Unicode normalised by `notation::plain`.
    pub text: String,
}

/// One alternative form of a named part of the layout, such as one type of `query`.
pub struct BlockForm {
    /// The block's name, in lower case.
    pub name: String,
    pub rows: Vec<FormatLine>,
}

#[derive(Default)]
pub struct FormatSections {
    pub layout: Vec<FormatLine>,
    pub blocks: Vec<BlockForm>,
    pub constraints: Vec<FormatLine>,
    /// The formulas under an Output or Sample heading. They may have been meant as constraints, so they are reported as
    /// unread.
    pub strays: Vec<FormatLine>,
}

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Blank,
    /// An Input or Constraints heading, or a sentence that introduces a layout.
    Heading,
    /// An Output or Sample heading. The lines under it are not part of the format.
    OtherHeading,
    BlockName,
    Row,
    Constraint,
}

/// The section that the next layout row is added to.
#[derive(Clone, Copy, PartialEq)]
enum RowTarget {
    Layout,
    /// The latest block, which the file opened with a line such as `query:`.
    NamedBlock,
    /// The latest block, which has no `name:` line and takes its name from the layout, as from `query_Q`.
    PastedBlock,
    Nothing,
    OtherSection,
}

fn has_verb(text: &str) -> bool {
    pattern!(r"(?-i) (is|are|in|has|have|consists?|contains?) ").is_match(text)
}

fn is_prose(text: &str) -> bool {
    let is_english = |word: &&str| word.len() > 1 && GRAMMAR.vocabulary.contains(word.to_lowercase().as_str());
    let words = text.split([' ', ',', '.', '(', ')']).filter(|word| word.chars().all(char::is_alphabetic));
    has_verb(text) || words.filter(is_english).count() > 2 || pattern!(r"[\u3040-\u9fff]|[^. ]\.$").is_match(text)
}

fn line_kind(text: &str) -> LineKind {
    let has_relation = pattern!(r"[\w|)}] ?([<>!=]?=|[<>∈]) ?[-\w|(\[{`'\x22⌊⌈Σ]").is_match(text);
    let is_prose = is_prose(text) || pattern!(r"^\w+\(").is_match(text);
    let bare = text.trim_matches(['#', '*', '=', '-', ':', ' ']);
    if text.is_empty() || pattern!(r"^(```\w*|[-=]{3,}|copy)$").is_match(text) {
        LineKind::Blank
    } else if pattern!(r"^(constraints?|inputs?|input format|format|layout|制約|入力)$").is_match(bare) {
        LineKind::Heading
    } else if pattern!(r"^(outputs?|output format|sample (in|out)put.*|出力|[入出]力例.*)$").is_match(bare) {
        LineKind::OtherHeading
    } else if pattern!(r"^[a-z]+(_\{?[a-z]\}?)? ?:( |$)").is_match(text)
        && !has_relation
        && !has_verb(text)
        && !pattern!(r"^\w :( \w)?").is_match(text)
    {
        LineKind::BlockName
    } else if is_prose
        && !has_relation
        && pattern!(r"following (format|form|\w+ (formats|forms|types))|(format|form|follows|following) ?:$|形式")
            .is_match(text)
    {
        LineKind::Heading
    } else if is_prose || has_relation {
        LineKind::Constraint
    } else {
        LineKind::Row
    }
}

fn lines_of(text: &str) -> Result<Vec<(FormatLine, LineKind)>, FormatError> {
    let mut lines = Vec::new();
    for (number, written) in unfolded(text) {
        let written = pattern!(r"(^|\s)//.*").replace(&written, "").trim().to_owned();
        if written.len() > MAX_LINE_BYTES || lines.len() == MAX_LINES {
            return Err(FormatError::at(
                number,
                format!("a format has at most {MAX_LINES} lines, of {MAX_LINE_BYTES} bytes each"),
            ));
        }
        let text = plain(&written);
        let kind = line_kind(&text);
        lines.push((FormatLine { number, written, text }, kind));
    }
    Ok(lines)
}

fn words(line: &FormatLine) -> impl Iterator<Item = &str> {
    pattern!("[a-z]+").find_iter(&line.text).map(|word| word.as_str())
}

/// Returns the index of the problem's title, if the file starts with one. The first line is a title if it is neither a
/// sentence nor a formula, and has a word that no other line has.
fn title_in(lines: &[(FormatLine, LineKind)]) -> Option<usize> {
    let at = lines.iter().position(|(_, kind)| *kind != LineKind::Blank)?;
    let ((first, kind), others) = (&lines[at], &lines[at + 1..]);
    let is_its_own =
        |word: &str| word.len() > 2 && !others.iter().any(|(line, _)| words(line).any(|other| other == word));
    let is_formula = pattern!(r"\.$|[<>_]|\.\.\.|^[a-z]( (is|has|consists|contains) | ?は)").is_match(&first.text);
    let is_capitalised = first.text.contains(char::is_uppercase) || first.text.matches(' ').count() > 2;
    let is_named =
        (words(first).any(is_its_own) && is_capitalised) || first.text.starts_with('#') || !first.text.is_ascii();
    let has_layout_below = others.iter().any(|(_, kind)| *kind == LineKind::Row);
    (matches!(kind, LineKind::Row | LineKind::Constraint) && !is_formula && is_named && has_layout_below).then_some(at)
}

impl FormatSections {
    /// Splits the text of `format.txt` into its sections. Returns `None` if it has nothing but comments.
    pub fn of(text: &str) -> Result<Option<Self>, FormatError> {
        let mut lines = lines_of(text)?;
        if let Some(title) = title_in(&lines) {
            lines.remove(title);
        }
        let has_named_blocks = lines.iter().any(|(_, kind)| *kind == LineKind::BlockName);
        let (mut sections, mut open, mut is_after_gap) = (Self::default(), RowTarget::Layout, false);
        for (line, kind) in lines {
            let was_after_gap = std::mem::replace(&mut is_after_gap, kind != LineKind::Row);
            match kind {
                LineKind::Blank => {}
                LineKind::OtherHeading => open = RowTarget::OtherSection,
                LineKind::Heading
                    if open == RowTarget::NamedBlock && sections.blocks.last().is_some_and(|it| it.rows.is_empty()) => {
                }
                LineKind::Heading => open = RowTarget::Nothing,
                LineKind::Constraint if open == RowTarget::OtherSection && !is_prose(&line.text) => {
                    sections.strays.push(line)
                }
                _ if open == RowTarget::OtherSection => {}
                LineKind::Constraint => {
                    sections.constraints.push(line);
                    open = RowTarget::Nothing;
                }
                LineKind::BlockName => {
                    let (name, row) = line.text.split_once(':').unwrap_or_default();
                    let name = name.split('_').next().unwrap_or_default().trim().to_lowercase();
                    let row = (!row.is_empty()).then(|| FormatLine { text: row.trim().into(), ..line.clone() });
                    sections.blocks.push(BlockForm { name, rows: row.into_iter().collect() });
                    open = RowTarget::NamedBlock;
                }
                LineKind::Row => {
                    let pasted = sections.undefined_block().filter(|_| was_after_gap && !has_named_blocks);
                    if let Some(name) = pasted {
                        sections.blocks.push(BlockForm { name, rows: Vec::new() });
                        open = RowTarget::PastedBlock;
                    } else if sections.layout.is_empty() {
                        open = RowTarget::Layout;
                    }
                    sections.add_row(line, open);
                }
            }
        }
        sections.drop_bullets();
        match (
            sections.layout.first(),
            sections.constraints.first().or(sections.blocks.iter().flat_map(|it| &it.rows).next()),
        ) {
            (Some(_), _) => Ok(Some(sections)),
            (None, Some(line)) => Err(FormatError::at(line.number, "the format has no layout")),
            (None, None) => Ok(None),
        }
    }

    fn add_row(&mut self, line: FormatLine, open: RowTarget) {
        let starts_with_number = |line: &FormatLine| line.text.starts_with(|c: char| c.is_ascii_digit());
        match (open, self.blocks.last_mut()) {
            (RowTarget::Layout, _) => self.layout.push(line),
            // Query forms such as `1 x` and `2 x y` may be on consecutive lines, so a leading number starts a new form.
            (RowTarget::NamedBlock | RowTarget::PastedBlock, Some(block))
                if starts_with_number(&line) && block.rows.first().is_some_and(starts_with_number) =>
            {
                let name = block.name.clone();
                self.blocks.push(BlockForm { name, rows: vec![line] });
            }
            (RowTarget::NamedBlock | RowTarget::PastedBlock, Some(block)) => block.rows.push(line),
            _ => self.constraints.push(line),
        }
    }

    /// Returns the name of the block that the layout has just finished repeating, such as `case` once it has `case_1`,
    /// `...` and `case_T`. A pasted statement gives that block's rows next, with no `case:` line to name them.
    fn undefined_block(&self) -> Option<String> {
        let name =
            |line: &FormatLine| Some(pattern!(r"^([a-z]{4,})_\S+( \S+)*\}?$").captures(&line.text)?[1].to_lowercase());
        let named: Vec<(&FormatLine, String)> =
            self.layout.iter().filter_map(|line| Some((line, name(line)?))).collect();
        let (last, name) = named.into_iter().next_back()?;
        let is_last = !pattern!(r"^\w+_\{?[0-9]+\}?$").is_match(&last.text);
        (is_last && pattern!("query|case|test|operation|event").is_match(&name)).then_some(name)
    }

    /// Strips the bullets from the constraint lines. A dash may also be a minus sign, so it counts as a bullet only if
    /// every line starts with one.
    fn drop_bullets(&mut self) {
        let are_dashed = self.constraints.iter().all(|line| line.text.starts_with("- "));
        for line in &mut self.constraints {
            let bullet = if are_dashed { pattern!("^- ") } else { pattern!(r"^([*+] |[•・◦▪] ?|[0-9]+[.)] )") };
            line.text = bullet.replace(&line.text, "").into_owned();
        }
    }
}
