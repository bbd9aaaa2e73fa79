//! A message such as `"dob=%s"` or `"diagnosis: "`, which leaves a sensitive value for later code to fill in.

use super::literals::{Holds, IsSensitive, MAX_NAME_BYTES, holds};
use crate::pii::bytes::{Scan, is_alphanumeric};

#[derive(Clone, Copy)]
pub struct Message {
    pub holds: Holds,
    /// How deep in brackets it stands.
    pub depth: isize,
    /// Any later argument may fill a placeholder, but only the next operand fills an open end.
    pub has_placeholders: bool,
}

impl Message {
    pub fn of(text: &[u8], depth: isize, is_listed: IsSensitive<'_>) -> Option<Self> {
        let label = |gap: usize| label_before(text, gap, is_listed);
        let mut labels = placeholders(text).filter_map(label);
        let (holds, has_placeholders) = match (labels.next(), labels.next()) {
            (Some(only), None) => (only, true),
            (Some(_), Some(_)) => (Holds::Value("VALUE"), true),
            _ if matches!(text, [.., b':' | b'=' | b' ']) => (label(text.len())?, false),
            _ => return None,
        };
        Some(Self {
            holds,
            depth,
            has_placeholders,
        })
    }
}

/// Where each `%s`, `{}` or `{name}` begins.
fn placeholders(text: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'%', b'{', text).filter(|&at| {
        let after_name = text.at(text.run_end(at + 1, is_alphanumeric));
        text[at] == b'%' || text.before(at) != b'$' && b"}:".contains(&after_name)
    })
}

/// What the words before a gap say of it, together or by the last alone.
fn label_before(text: &[u8], gap: usize, is_listed: IsSensitive<'_>) -> Option<Holds> {
    let near = &text[gap.saturating_sub(MAX_NAME_BYTES)..gap];
    let end = near.run_start(near.len(), |byte| b" :=#'\"\\".contains(&byte));
    let ending = |joints: &[u8]| {
        let start = near.run_start(end, |byte| is_alphanumeric(byte) || joints.contains(&byte));
        holds(near[start..end].trim_ascii(), is_listed)
    };
    ending(b"_ ").or_else(|| ending(b"_"))
}
