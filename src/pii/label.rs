//! The words that say what a value is: a column header, a key, or the words beside it in a text.

use std::iter;
use std::ops::Range;

use super::Kind;
use super::bytes::{Scan, is_digit, is_hump, is_letter};
use super::keywords::{Key, Keywords, Words};

/// What a header, a key or a nearby word says about a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Label {
    /// A value of this type.
    Of(Kind),
    /// A name, perhaps of a person.
    Name,
    /// A role, such as `patient`, which may stand for a name, a number or a whole record.
    Role,
    Postcode,
    /// An Australian bank and branch number.
    Bsb,
    /// An account number, which counts only beside a BSB.
    Account,
    /// A diagnosis, a medication or a note.
    Clinical,
    /// An amount, a journal number or an ordinary date.
    Innocent,
}

#[derive(Clone, Copy)]
enum Entry {
    Label(Label),
    /// A word of running text that is no label as a header, such as `call`.
    Cue(Kind),
    /// A word that may stand between a label and its value.
    Filler,
}

/// Each type's own label words, then the rest.
static VOCABULARY: Keywords<Entry, 2048> = {
    let mut groups = [(Entry::Filler, ""); Kind::ALL.len() + OTHER_WORDS.len()];
    let mut index = 0;
    while index < groups.len() {
        groups[index] = match index.checked_sub(Kind::ALL.len()) {
            Some(other) => OTHER_WORDS[other],
            None => (
                Entry::Label(Label::Of(Kind::ALL[index])),
                Kind::ALL[index].labels(),
            ),
        };
        index += 1;
    }
    Keywords::new(&groups)
};

#[rustfmt::skip]
const OTHER_WORDS: &[(Entry, &str)] = &[
    (Entry::Label(Label::Name), "name names"),
    (Entry::Label(Label::Role), "patient pt customer client employee member doctor physician provider clinician
        practitioner nurse guardian guarantor subscriber spouse contact author owner manager payee payer
        recipient sender signatory beneficiary applicant attendee person prepared_by approved_by signed_by
        reviewed_by created_by attn attention"),
    (Entry::Label(Label::Postcode), "zip zip_code postcode postal_code eircode"),
    (Entry::Label(Label::Bsb), "bsb"),
    (Entry::Label(Label::Account), "account acct acc ac"),
    (Entry::Label(Label::Clinical), "diagnosis diagnoses dx icd medication medications prescription allergy
        allergies symptom symptoms chief_complaint clinical_note clinical_notes medical_history lab_result
        lab_results transcript"),
    (Entry::Label(Label::Innocent), "amount amt total subtotal balance debit credit price cost fee qty quantity
        count journal jnl invoice inv voucher receipt order po batch sku serial tracking transaction txn ticket
        version build timestamp date admitted discharged visit visited seen died appointment expires expiry
        issued due updated created posted isbn gl ledger cheque mac_address memory_address next_token
        page_token"),
    (Entry::Cue(Kind::PhoneNumber), "call calls called calling dial ring text texts texted sms reach reached
        message messages answering voicemail hotline helpline desk office"),
    (Entry::Filler, "number numbers no nos nr nbr num id identifier code value is was of the my his her their your
        our on at me us s home work primary secondary main alt alternate other new old current raw plain string
        str one two"),
];

/// A full stop after one of these ends no sentence.
static ABBREVIATIONS: Words<128> = Words::of(
    "no nos nr num tel ph mob acct acc dob lic soc sec med rec pt dr mr mrs ms jan feb mar apr jun jul aug sep sept oct nov dec",
);

const PHRASE_WORDS: usize = 4;
/// How far before a value its label may begin.
const REACH_BYTES: usize = 80;
const REACH_WORDS: usize = 6;

impl Label {
    /// Reads a column header, a key such as `patientSSN`, or a path such as `name.0.family`.
    pub fn of(header: &str) -> Option<Self> {
        // A remark, as in `DOB (dd/mm/yyyy)`, counts only when the rest says nothing.
        let plain = header.split_once('(').map(|(plain, _)| plain.as_bytes());
        let plain = plain.and_then(Self::ending);
        plain.or_else(|| Self::ending(header.as_bytes()))
    }

    /// The label that a name ends with, fillers apart: `homePhoneNumber`, but not `phone_type`.
    pub(super) fn ending(name: &[u8]) -> Option<Self> {
        let name = &name[name.len().saturating_sub(REACH_BYTES)..];
        let mut numbered = false;
        for word in words_before(name, name.len()) {
            match phrase_ending(name, word.end)?.0 {
                // `address_id` is a key into another table.
                Entry::Label(label) if numbered && label.is_worded() => return None,
                Entry::Label(label) => return Some(label),
                Entry::Cue(_) => return None,
                Entry::Filler => numbered |= name[word].eq_ignore_ascii_case(b"id"),
            }
        }
        None
    }

    /// The type of value that the label promises.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Of(kind) => Some(kind),
            Self::Postcode => Some(Kind::StreetAddress),
            Self::Bsb => Some(Kind::AuBankAccount),
            _ => None,
        }
    }

    /// Whether its values are words, so that it says nothing about a number.
    pub(super) fn is_worded(self) -> bool {
        match self {
            Self::Of(Kind::StreetAddress | Kind::EmailAddress | Kind::Credential) => true,
            Self::Of(kind) => kind.is_name(),
            Self::Name | Self::Role | Self::Clinical => true,
            _ => false,
        }
    }
}

/// A label found beside a value.
#[derive(Debug, Clone, Copy)]
pub(super) struct Nearby {
    pub label: Label,
    pub start: usize,
    /// The words between it and the value, fillers apart. A mere cue counts as one.
    pub distance: usize,
}

/// The nearest label for a number that begins at `start`, within the sentence and after any other number.
pub(super) fn before_number(text: &[u8], start: usize) -> Option<Nearby> {
    let floor = start.saturating_sub(REACH_BYTES);
    let near = &text[floor..start];
    let (mut distance, mut next) = (0, near.len());
    for word in words_before(near, near.len()) {
        let gap = &near[word.end..next];
        let ends_sentence = gap.starts_with(b". ") && word.len() > 1;
        if gap.iter().any(u8::is_ascii_digit)
            || ends_sentence && !ABBREVIATIONS.has(&near[word.clone()])
            || gap.contains(&b'\n') && (next < near.len() || gap.starts_with(b"."))
            || distance > REACH_WORDS
        {
            return None;
        }
        let found = |label, start: usize, distance| {
            // The last header of a table says nothing of the first cell below it.
            let is_header = near[start..].contains(&b'\n')
                && b",;|\t".contains(&near.before(near.run_start(start, |byte| byte == b'"')));
            (!is_header).then_some(Nearby {
                label,
                start: floor + start,
                distance,
            })
        };
        match phrase_ending(near, word.end) {
            Some((Entry::Label(label), at)) if !label.is_worded() => {
                if label != Label::Innocent || distance == 0 {
                    return found(label, at, distance);
                }
                return None;
            }
            Some((Entry::Cue(kind), at)) => return found(Label::Of(kind), at, distance + 1),
            Some((Entry::Filler, _)) => {}
            _ => distance += 1,
        }
        next = word.start;
    }
    None
}

/// The label that follows a number, as in `5550 1234 (mobile)` or `078051120 is my SSN`.
pub(super) fn after_number(text: &[u8], end: usize) -> Option<Nearby> {
    let near = &text[end..text.len().min(end + REACH_BYTES)];
    let mut at = 0;
    for _ in 0..3 {
        let start = near.run_end(at, |byte| matches!(byte, b' ' | b'(' | b'-'));
        at = near.run_end(start, is_letter);
        let label = match VOCABULARY.get(&near[start..at])? {
            Entry::Filler => continue,
            Entry::Cue(kind) => Label::Of(kind),
            Entry::Label(label) => label,
        };
        // A label with a value of its own after it is not this number's.
        let next = near.at(near.run_end(at, |byte| byte == b' '));
        let taken = is_digit(next) || matches!(next, b':' | b'=' | b'#');
        return (!taken).then_some(Nearby {
            label,
            start: end + start,
            distance: 1,
        });
    }
    None
}

/// Whether the whole text is the label of a number or a code.
pub(super) fn is_phrase(text: &str) -> bool {
    matches!(phrase_ending(text.as_bytes(), text.len()), Some((Entry::Label(label), 0)) if !label.is_worded())
}

/// The longest entry that ends at `end`, and where it begins.
fn phrase_ending(text: &[u8], end: usize) -> Option<(Entry, usize)> {
    let (mut key, mut next, mut longest) = (Key::default(), end, None);
    for word in words_before(text, end).take(PHRASE_WORDS) {
        let gap = &text[word.end..next];
        if gap.iter().any(|byte| b",;:=\n".contains(byte)) {
            break;
        }
        next = word.start;
        key = key.prepend(&text[word]);
        longest = VOCABULARY.find(key).map(|entry| (entry, next)).or(longest);
    }
    longest
}

/// The runs of letters before `end`, nearest first, with camelCase taken apart.
pub(super) fn words_before(text: &[u8], mut end: usize) -> impl Iterator<Item = Range<usize>> {
    iter::from_fn(move || {
        let word_end = text.run_start(end, |byte| !is_letter(byte));
        end = word_end.checked_sub(1)?;
        while is_letter(text.before(end)) && !is_hump(text, end) {
            end -= 1;
        }
        Some(end..word_end)
    })
}
