//! Applies insertions and replacements to a text, and maps offsets in the result back to the original.

use crate::port::syntax::ByteSpan;

#[derive(Default)]
pub struct SpanEdits(Vec<(ByteSpan, String)>);

#[derive(Default)]
pub struct Edited {
    pub text: String,
    /// The start of each copied or inserted segment, as its offset in the edited text and its offset in the original.
    stretches: Vec<(usize, usize)>,
}

impl SpanEdits {
    /// Inserts text at an offset. Several insertions at one offset keep the order in which they were requested.
    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    pub fn replace(&mut self, span: ByteSpan, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reserves an insertion whose text is not known yet, and returns the slot to pass to `fill`.
    pub fn reserve(&mut self, offset: usize) -> usize {
        self.insert(offset, "");
        self.0.len() - 1
    }

    pub fn fill(&mut self, slot: usize, text: String) {
        self.0[slot].1 = text;
    }

    pub fn apply(mut self, text: &str, span: ByteSpan) -> Edited {
        self.0.sort_by_key(|(span, _)| span.start);
        let (mut edited, mut done) = (Edited::default(), span.start);
        for (replaced, with) in self.0.into_iter().chain([(span.end..span.end, String::new())]) {
            edited.stretches.push((edited.text.len(), done));
            edited.text += &text[done.min(replaced.start)..replaced.start];
            edited.stretches.push((edited.text.len(), replaced.start));
            edited.text += &with;
            done = done.max(replaced.end);
        }
        edited
    }
}

impl Edited {
    /// Maps an offset in the edited text to the nearest offset in the original text.
    pub fn origin(&self, offset: usize) -> usize {
        let next = self.stretches.partition_point(|&(here, _)| here <= offset);
        let (here, there) = self.stretches[next.saturating_sub(1)];
        (there + offset - here).min(self.stretches.get(next).map_or(there, |&(_, there)| there))
    }
}
