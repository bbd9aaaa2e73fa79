//! Record, tax, licence, card and bank numbers.

use std::ops::{Range, RangeInclusive};

use super::numbers::{Number, grouping};
use crate::pii::bytes::{Scan, count_digits, is_alphanumeric, is_digit, is_letter};
use crate::pii::keywords::Words;
use crate::pii::kind::Shape;
use crate::pii::label::{self, Nearby};
use crate::pii::pattern::Pattern;
use crate::pii::{Kind, Label, Span, checksum};

static SSN: Pattern = Pattern::new(r"\d{3} [^\d.]{1,3} \d\d [^\d.]{1,3} \d{4}");
static MRN: Pattern = Pattern::new(r"[A-Za-z]{0,6} -? \d [\dA-Za-z]* (?: [-./] \d [\dA-Za-z]* )*");
/// CMS leaves out the letters that look like digits.
static MBI: Pattern = Pattern::new(
    r"(?i) [1-9] [AC-HJKMNP-RT-Y] [\dAC-HJKMNP-RT-Y] \d [-\x20]? [AC-HJKMNP-RT-Y] [\dAC-HJKMNP-RT-Y] \d [-\x20]?
      [AC-HJKMNP-RT-Y]{2} \d\d \b",
);
static DEA: Pattern = Pattern::new(r"[ABCDEFGHJKLMPRSTUX] [A-Z9] \d{7} \b");
static SPACED_NINO: Pattern =
    Pattern::new(r"\b [A-Z]{2} \x20 \d\d \x20? \d\d \x20? \d\d \x20? [A-D] \b");
static AU_PASSPORT: Pattern = Pattern::new(r"[A-Za-z]{1,2} \d{7}");
static POSTCODE: Pattern = Pattern::new(
    r"(?: \d{4} \x20? [A-Z]{2} | \d{2,5} [-\x20] \d{2,4} | \d{3,6}
        | (?i) [A-Z]{1,2} \d [A-Z\d]? \x20? (?: \d [A-Z]{2} | \d [A-Z] \d | [A-Z\d]{4} ) ) \b",
);
/// A BSB and the account number after it.
static BSB_AND_ACCOUNT: Pattern = Pattern::new(
    r"(?i) \d{3} [-\x20]? \d{3} [\s,;/|]{1,4} (?: (?: and \s )? (?: acc[a-z]{0,4} | a/c ) \.? \s? (?: no \.? | number )? [\s:\#]{0,4} )?
      \d (?: [-\x20]? \d ){4,9} \b",
);

static IBAN_COUNTRIES: Words<256> = Words::of(
    "ad ae al at az ba be bg bh bi br by ch cr cy cz de dj dk do ee eg es fi fk fo fr gb ge gi gl gr gt hn hr hu
     ie il iq is it jo kw kz lb lc li lt lu lv ly mc md me mk mn mr mt mu ni nl no om pk pl ps pt qa ro rs ru sa
     sc sd se si sk sm so st sv tl tn tr ua va vg xk ye",
);

/// Codes of this shape that number a document or a standard, not an engagement.
static OTHER_PREFIXES: Words<128> = Words::of(
    "inv jnl jrn jrnl je jv gj gl po so ord txn trx rct rcpt rec chq pmt pay cn dn sku doc ref req batch fy
     iso iec ieee rfc cve cwe ansi utf sha rsa aes cp pep ecma err aud usd eur gbp nzd cad",
);

/// The value that a label promises, if the number has its shape and check digit.
pub fn labelled(number: Number, nearby: Nearby) -> Option<Span> {
    let checked = |kind: Kind, valid: fn(&str) -> bool| Some(kind.at(number.digits_where(valid)?));
    // With no check digit to confirm it, a value must stand close to its label.
    let code = |kind: Kind, lengths| {
        Some(kind.at(code(number, lengths).filter(|_| nearby.distance <= 1)?))
    };
    let kind = match nearby.label {
        Label::Of(kind) => kind,
        Label::Postcode if nearby.distance == 0 => {
            return shaped(number, Kind::StreetAddress, &POSTCODE);
        }
        Label::Bsb => {
            return shaped(number, Kind::AuBankAccount, &BSB_AND_ACCOUNT)
                .or_else(|| checked(Kind::AuBankAccount, |text| has_digits(text, 6..=6)));
        }
        Label::Account if nearby.distance == 0 && is_near_bsb(number) => {
            return checked(Kind::AuBankAccount, |text| has_digits(text, 5..=10));
        }
        _ => return None,
    };
    match kind {
        Kind::CreditCard => checked(kind, is_card),
        Kind::AuAbn => checked(kind, checksum::abn).or_else(|| checked(Kind::AuAcn, checksum::acn)),
        Kind::AuAcn => checked(kind, checksum::acn).or_else(|| checked(Kind::AuAbn, checksum::abn)),
        Kind::Mbi => shaped(number, kind, &MBI),
        Kind::Dea => code(kind, 9..=9).filter(|span| checksum::dea(&number.text[span.range()])),
        Kind::EngagementCode if nearby.distance == 0 => engagement_code(number, true),
        Kind::BankAccount if nearby.distance <= 1 => {
            let kind = if is_near_bsb(number) {
                Kind::AuBankAccount
            } else {
                kind
            };
            checked(kind, |text| has_digits(text, 6..=17) && !text.contains('.'))
        }
        Kind::Mrn if nearby.distance == 0 => {
            let start = prefixed_start(number);
            let spaced = number.digits_where(|text| matches!(grouping(text), 333 | 334 | 33 | 44));
            let range = spaced.or_else(|| Some(start..MRN.end_from(number.bytes(), start)?))?;
            (count_digits(&number.bytes()[range.clone()]) >= 3).then(|| kind.at(range))
        }
        Kind::Mrn => code(kind, 5..=20),
        Kind::Passport => code(kind, 6..=10).map(|span| {
            let is_australian = AU_PASSPORT.matches_all(&number.bytes()[span.range()]);
            if is_australian {
                Kind::AuPassport.at(span.range())
            } else {
                span
            }
        }),
        Kind::DriverLicence => code(Kind::AuDriverLicence, 6..=10).or_else(|| code(kind, 5..=18)),
        Kind::NationalId => {
            // The two letters of `QQ 12 34 56 C` come before the token.
            let start = number.start.saturating_sub(3);
            let spaced = SPACED_NINO
                .end_from(number.bytes(), start)
                .map(|end| kind.at(start..end));
            spaced.or_else(|| code(kind, 7..=18))
        }
        _ => match kind.shape() {
            Shape::Digits(counts) => {
                Some(kind.at(number.digits_where(|text| has_digits(text, counts.clone()))?))
            }
            Shape::Checked(valid) => checked(kind, valid),
            Shape::Code(lengths) => code(kind, lengths),
            Shape::Own => None,
        },
    }
}

/// `123-45-6789`, which counts under any label.
pub fn ssn(number: Number) -> Option<Span> {
    let is_ssn = |text: &str| grouping(text) == 324 && SSN.matches_all(text.as_bytes());
    let first_group = number.bytes().run_end(number.start, is_digit) - number.start;
    (first_group == 3).then(|| Some(Kind::UsSsn.at(number.digits_where(is_ssn)?)))?
}

pub fn iban(number: Number) -> Option<Span> {
    let head = number.bytes().get(number.start..number.start + 4)?;
    if count_digits(&head[2..]) < 2 || !IBAN_COUNTRIES.has(&head[..2]) {
        return None;
    }
    let text = number
        .readings(is_alphanumeric)
        .find(|text| checksum::iban(text))?;
    Some(Kind::IbanCode.at(number.start..number.start + text.len()))
}

/// A value whose own shape says what it is.
pub fn unlabelled(number: Number, digit: usize) -> Option<Span> {
    let text = number.bytes();
    let token = &text[number.start..text.run_end(number.start, is_alphanumeric)];
    match digit - number.start {
        0 if is_letter(token.at(1)) && matches!(token.len(), 4 | 11) => {
            shaped(number, Kind::Mbi, &MBI)
        }
        0 => engagement_code(number, false).or_else(|| grouped_number(number)),
        1 | 2 if token.len() == 9 && is_digit(token[8]) => {
            let span = shaped(number, Kind::Dea, &DEA)?;
            checksum::dea(&number.text[span.range()]).then_some(span)
        }
        2 => iban(number),
        _ => None,
    }
}

/// A number grouped as only its issuer groups it, with a right check digit.
fn grouped_number(number: Number) -> Option<Span> {
    let kind_of = |text: &str| match grouping(text) {
        _ if text.contains('.') => None,
        444 | 4444 | 465 | 464 | 44443 if is_card(text) => Some(Kind::CreditCard),
        2333 if checksum::abn(text) && text.contains(' ') => Some(Kind::AuAbn),
        451 | 4511 if checksum::medicare(text) => Some(Kind::Medicare),
        // A bare number that fills a cell is far more often a key than a card.
        9 if is_issued_card(text) && text.len() < number.text.len() => Some(Kind::CreditCard),
        _ => None,
    };
    let readings = number.readings(is_digit).filter(|text| text.len() >= 12);
    let (kind, length) = readings
        .filter_map(|text| Some((kind_of(text)?, text.len())))
        .last()?;
    Some(kind.at(number.start..number.start + length))
}

fn is_card(text: &str) -> bool {
    has_digits(text, 12..=19) && checksum::luhn(text) && !text.starts_with("0000")
}

/// Whether it has the prefix and length of a card of one of the large networks.
fn is_issued_card(digits: &str) -> bool {
    let issued = match digits.len() {
        14 => matches!(&digits[..2], "30" | "36" | "38"),
        15 => matches!(&digits[..2], "34" | "37"),
        16 => matches!(
            digits[..2].parse(),
            Ok(22..=27 | 35 | 40..=55 | 60 | 62 | 65)
        ),
        _ => false,
    };
    issued && checksum::luhn(digits)
}

/// `ENG-20417`, or under its label also `AUD-20417`.
fn engagement_code(number: Number, is_labelled: bool) -> Option<Span> {
    let text = number.bytes();
    let start = prefixed_start(number);
    let prefix = text.get(start..number.start.checked_sub(1)?)?;
    let end = text.run_end(number.start, is_digit);
    let before = label::before_number(text, start).map(|nearby| nearby.label);
    let is_labelled = is_labelled || before == Some(Label::Of(Kind::EngagementCode));
    let is_code = (2..=4).contains(&prefix.len())
        && (4..=8).contains(&(end - number.start))
        && number.ends_at(end)
        && !matches!(text.before(start), b'-' | b'_')
        && (is_labelled || !OTHER_PREFIXES.has(prefix))
        && before != Some(Label::Innocent);
    is_code.then(|| Kind::EngagementCode.at(start..end))
}

/// Where the capitals and hyphen before a number begin, or the number itself if it has none.
fn prefixed_start(number: Number) -> usize {
    let text = number.bytes();
    if text.before(number.start) != b'-' {
        return number.start;
    }
    let start = text.run_start(number.start - 1, |byte| byte.is_ascii_uppercase());
    let is_prefix = (2..=7).contains(&(number.start - start))
        && !is_alphanumeric(text.before(start))
        && Label::ending(&text[start..number.start]).is_none_or(|label| label.kind().is_none());
    if is_prefix { start } else { number.start }
}

/// A code of letters and digits, each group of which holds a digit.
fn code(number: Number, lengths: RangeInclusive<usize>) -> Option<Range<usize>> {
    let readings = number.readings(is_alphanumeric).take_while(|text| {
        let last_group = text.rsplit(' ').next().unwrap_or_default();
        count_digits(last_group.as_bytes()) > 0
    });
    let fits = |text: &&str| {
        let is_date = matches!(grouping(text), 422 | 224) && !text.bytes().any(is_letter);
        lengths.contains(&text.bytes().filter(u8::is_ascii_alphanumeric).count())
            && !is_date
            && count_digits(text.as_bytes()) >= 3
    };
    let text = readings.filter(fits).last()?;
    Some(prefixed_start(number)..number.start + text.len())
}

fn shaped(number: Number, kind: Kind, shape: &Pattern) -> Option<Span> {
    Some(kind.at(number.start..shape.end_from(number.bytes(), number.start)?))
}

fn has_digits(text: &str, counts: RangeInclusive<usize>) -> bool {
    counts.contains(&count_digits(text.as_bytes()))
}

fn is_near_bsb(number: Number) -> bool {
    let near = &number.bytes()[number.start.saturating_sub(80)..];
    near.windows(3)
        .any(|word| word.eq_ignore_ascii_case(b"bsb"))
}

/// SWIFT codes, which may hold no digit, and count only beside their label.
pub fn find_bank_codes(text: &str, column: Option<Label>, found: &mut Vec<Span>) {
    const SWIFT: Label = Label::Of(Kind::SwiftBic);
    let text = text.as_bytes();
    let mut at = 0;
    while let Some(offset) = text[at..].iter().position(u8::is_ascii_uppercase) {
        let start = at + offset;
        at = text.run_end(start, |byte| byte.is_ascii_uppercase() || is_digit(byte));
        if matches!(at - start, 8 | 11)
            && count_digits(&text[start..start + 6]) == 0
            && !is_alphanumeric(text.before(start))
            && !is_alphanumeric(text.at(at))
        {
            let nearby = label::before_number(text, start).filter(|nearby| nearby.distance == 0);
            if nearby.map(|nearby| nearby.label).or(column) == Some(SWIFT) {
                found.push(Kind::SwiftBic.at(start..at));
            }
        }
    }
}
