//! Tells code from the strings and comments around it.

use std::ops::Range;

use crate::lexer::{Lexed, LiteralKind};

/// What a stretch of source is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Code,
    Text,
    Comment,
}

/// The strings and comments of one source, in order.
pub struct Literals(Vec<(Range<usize>, Region)>);

impl Literals {
    pub fn of(lexed: &Lexed) -> Self {
        let regions = lexed.literals().filter_map(|(range, kind)| match kind {
            LiteralKind::Text => Some((range, Region::Text)),
            LiteralKind::Comment => Some((range, Region::Comment)),
            LiteralKind::Number => None,
        });
        let mut regions: Vec<_> = regions.collect();
        regions.sort_by_key(|(range, _)| range.start);
        Self(regions)
    }

    /// Cuts a span into its stretches of code, text and comment.
    pub fn split(&self, span: Range<usize>) -> impl Iterator<Item = (Range<usize>, Region)> {
        let mut at = span.start;
        let mut index = self.0.partition_point(|(range, _)| range.end <= at);
        std::iter::from_fn(move || {
            let (end, region) = match self.0.get(index) {
                _ if at >= span.end => return None,
                Some((range, region)) if range.start <= at => {
                    index += 1;
                    (range.end.max(at), *region)
                }
                Some((range, _)) => (range.start, Region::Code),
                None => (span.end, Region::Code),
            };
            let start = std::mem::replace(&mut at, end);
            Some((start..end.min(span.end), region))
        })
    }
}
