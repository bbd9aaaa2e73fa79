//! Dates and long numbers that no label explains. In a call that leaks, any of them may be somebody's.

use std::iter;
use std::ops::Range;

use super::Mask;
use crate::pii::bytes::{Scan, count_digits, is_alphanumeric, is_digit};
use crate::pii::pattern::Pattern;

pub const MARK: &str = "NUMBER";

/// Fewer digits make a status, a port, a size or a year.
const LONG_DIGITS: usize = 5;

macro_rules! month {
    () => {
        r"(?: jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)?
            | sep(?:t|tember)? | oct(?:ober)? | nov(?:ember)? | dec(?:ember)? ) \.?"
    };
}

/// `1980-03-04`, `3/4/80`, `4 March`, `March 4, 1980`, and a constructor's `1980, 3, 4`.
#[rustfmt::skip]
static DATE: Pattern = Pattern::new(concat!(
    r"(?i) \b (?: \d{4} [-/.] \d\d? [-/.] \d\d? (?: [T\x20] \d\d:\d\d [\d:.]* Z? )?",
    r"| \d\d? [-/.] \d\d? [-/.] \d{4} | \d\d? / \d\d? / \d\d",
    r"| (?: 19 | 20 ) \d\d \s* , \s* [\w.:=]{1,20} \s* , \s* (?: day \s* [=:] \s* )? \d\d?",
    r"| \d\d? (?: st|nd|rd|th )? [-/.\x20]? (?: of \x20 )?", month!(), r"(?: [-/,\x20]{0,2} \d{2,4} )?",
    r"|", month!(), r"[-/\x20] (?: \d{4} | \d\d? (?: st|nd|rd|th )? (?: [-/,\x20]{1,2} \d{2,4} )? ) ) \b",
));

/// Adds a mask for each that lies outside the masks so far.
pub fn mask_rest(code: &str, masks: &mut Vec<Mask>) {
    if !code.bytes().any(is_digit) {
        return;
    }
    let mut rest = code.as_bytes().to_vec();
    for mask in masks.iter() {
        rest[mask.range.clone()].fill(0);
    }
    let mut at = 0;
    while let Some(range) = DATE.find_in(&rest, at..rest.len()) {
        at = range.end;
        // What only begins as a date does is a number.
        if !(b"-./".contains(&rest.at(at)) && is_digit(rest.at(at + 1))) {
            rest[range.clone()].fill(0);
            let mark = "DATE";
            masks.push(Mask { range, mark });
        }
    }
    let numbers = long_numbers(&rest).into_iter();
    masks.extend(numbers.map(|range| Mask { range, mark: MARK }));
}

pub fn long_numbers(text: &[u8]) -> Vec<Range<usize>> {
    let numbers = iter::successors(next_number(text, 0), |last| next_number(text, last.end));
    numbers
        .filter(|number| is_long(&text[number.clone()]))
        .collect()
}

/// The next run of words that each hold a digit, such as `AB12345`, `123 456 782` or a UUID.
fn next_number(text: &[u8], from: usize) -> Option<Range<usize>> {
    let digit = from + text[from..].iter().position(u8::is_ascii_digit)?;
    let mut end = text.run_end(digit, is_alphanumeric);
    loop {
        let word = &text[text.len().min(end + 1)..];
        let word = &word[..word.run_end(0, is_alphanumeric)];
        let digits = count_digits(word);
        let joins = match text.at(end) {
            b'-' | b'_' | b'.' | b'/' => digits > 0,
            b' ' => digits > 0 && digits == word.len() && is_digit(text.before(end)),
            b',' => digits == 3 && word.len() == 3,
            _ => false,
        };
        if !joins {
            return Some(text.run_start(digit, is_alphanumeric)..end);
        }
        end += 1 + word.len();
    }
}

/// A round number, such as `30000` or `0.00025`, is a setting.
fn is_long(number: &[u8]) -> bool {
    let is_round = || {
        let end = number.run_start(number.len(), |byte| b"0_,.".contains(&byte));
        let start = match number {
            [b'0', b'.', ..] => number.run_end(2, |byte| byte == b'0'),
            _ => 0,
        };
        end <= start + 2
    };
    count_digits(number) >= LONG_DIGITS && !is_round()
}
