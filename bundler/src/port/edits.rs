//! Insertions into a text, and the way back from the result.

use crate::port::syntax::Span;

#[derive(Default)]
pub struct Edits(Vec<(Span, String)>);

#[derive(Default)]
pub struct Edited {
    pub text: String,
    /// Where each stretch of the original starts, here and there.
    stretches: Vec<(usize, usize)>,
}

impl Edits {
    /// Those at one offset stay in the order in which they were made.
    pub fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.replace(offset..offset, text);
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A place in the order, for text that is not known yet.
    pub fn reserve(&mut self, offset: usize) -> usize {
        self.insert(offset, "");
        self.0.len() - 1
    }

    pub fn fill(&mut self, slot: usize, text: String) {
        self.0[slot].1 = text;
    }

    pub fn apply(mut self, text: &str, span: Span) -> Edited {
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
    /// The offset in the original that is nearest to one here.
    pub fn origin(&self, offset: usize) -> usize {
        let next = self.stretches.partition_point(|&(here, _)| here <= offset);
        let (here, there) = self.stretches[next.saturating_sub(1)];
        (there + offset - here).min(self.stretches.get(next).map_or(there, |&(_, there)| there))
    }
}
