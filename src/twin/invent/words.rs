//! Names, addresses and prose, made of words that the source does not have.

use std::borrow::Cow;

use fastrand::Rng;

use crate::pii::Kind;
use crate::twin::profile::{Source, text_fingerprint};

const GIVEN_NAMES: &str = "adele aiden alma anika anton arlo basil bianca bruno callum carmen cedric \
    clara dalia declan edith elias elodie emmett farah felix freya gideon greta hamish hana hugo idris \
    imogen ines ivan jasper jonas kamal keira lars leila linus lucia marek maren mateo nadia nico noemi \
    odette omar otto paloma petra quentin rafael rosa ruben selma silas tariq tessa ulrich vera wanda \
    xavier yara zane";
const FAMILY_NAMES: &str = "abbott acosta adeyemi alcott baptiste barlow bergman calloway castillo \
    chandra corrigan dalton delacroix dunmore eastwood ellery fairbanks falk ferreira galloway garrick \
    haddad halloran hartley ibarra ingram jansen kapoor keating kovac lindgren lockhart maddox marchetti \
    mensah moreau nakamura norwood novak oakley osei pemberton petrov quigley radcliffe rahman rowntree \
    salazar sandoval sorensen tanaka thackeray underhill valdez vance wakefield whitlock yamada yilmaz \
    zielinski";
const PLAIN_WORDS: &str = "acorn alder amber anchor aspen basalt beacon birch bramble breeze brook canyon \
    cedar cinder clover cobalt comet copper coral crane delta dune ember fern fjord flint garnet glade \
    granite harbor hazel heron indigo ivory juniper kestrel lagoon lantern laurel lichen maple marble \
    meadow mesa moss nectar oasis ochre orchard pebble pine plume prairie quartz raven reed ridge saffron \
    sequoia slate sorrel spruce summit thistle timber topaz tundra umber valley walnut willow yarrow zephyr";
const MAX_WORDS: usize = 60;

pub(super) struct Vocabulary<'s> {
    source: &'s Source,
    given: Vec<&'static str>,
    family: Vec<&'static str>,
    plain: Vec<&'static str>,
}

impl<'s> Vocabulary<'s> {
    pub fn new(source: &'s Source, random: &mut Rng) -> Self {
        // Others are left out at random, so that a word's absence does not show it to be real.
        let [given, family, plain] = [GIVEN_NAMES, FAMILY_NAMES, PLAIN_WORDS].map(|list| {
            let is_free = |word: &&str| !source.words.contains(&text_fingerprint(word));
            list.split_whitespace()
                .filter(|_| random.u8(..3) > 0)
                .filter(is_free)
                .collect()
        });
        Self {
            source,
            given,
            family,
            plain,
        }
    }

    /// With `extra`, the lists have run out, and the telling word is made of syllables.
    pub fn like(
        &self,
        model: &str,
        kind: Option<Kind>,
        header: &str,
        extra: usize,
        random: &mut Rng,
    ) -> String {
        let count = model.split_whitespace().take(MAX_WORDS).count();
        let number = random.u32(1..400);
        let mut word = |list: &[&'static str], extra: usize| self.word(list, extra, random);
        let text = match kind {
            // A short code, such as a state or a currency.
            _ if model.len() <= 3 && !model.contains(char::is_lowercase) => {
                return (0..model.len() + extra)
                    .map(|_| random.uppercase())
                    .collect();
            }
            Some(Kind::EmailAddress) => {
                let (given, family) = (word(&self.given, 0), word(&self.family, extra));
                return format!(
                    "{given}.{family}@example.{}",
                    ["com", "org", "net"][number as usize % 3]
                );
            }
            Some(Kind::Person) if count == 1 => {
                let header = header.to_lowercase();
                let is_family = ["last", "sur", "family"]
                    .iter()
                    .any(|hint| header.contains(hint));
                word(if is_family { &self.family } else { &self.given }, extra).into()
            }
            Some(Kind::Person) if model.contains(',') => {
                format!("{}, {}", word(&self.family, extra), word(&self.given, 0))
            }
            Some(Kind::Person) => {
                let given: Vec<_> = (1..count.min(3)).map(|_| word(&self.given, 0)).collect();
                format!("{} {}", given.join(" "), word(&self.family, extra))
            }
            Some(Kind::Organization | Kind::KnownEntity) => {
                format!("{} {} ltd", word(&self.plain, extra), word(&self.plain, 0))
            }
            Some(Kind::Location) => {
                word(&self.plain, extra).into_owned()
                    + ["ton", "ford", "vale", "field"][number as usize % 4]
            }
            Some(Kind::AuAddress | Kind::StreetAddress) => {
                let street = format!("{number} {} street", word(&self.plain, extra));
                let towns = model
                    .matches(',')
                    .take(3)
                    .map(|_| format!(", {}ton", word(&self.plain, 0)));
                towns.fold(street, |address, town| address + &town)
            }
            _ => {
                let first = word(&self.plain, extra);
                let rest = (1..count).map(|_| word(&self.plain, 0));
                rest.fold(first.into_owned(), |text, word| text + " " + &word)
            }
        };
        in_case_of(model, &text)
    }

    fn word(&self, list: &[&'static str], extra: usize, random: &mut Rng) -> Cow<'static, str> {
        if let Some(word) = random.choice(list).filter(|_| extra == 0) {
            return Cow::Borrowed(word);
        }
        loop {
            let letters = [&b"bdfgklmnprstvz"[..], b"aeiou"]
                .into_iter()
                .cycle()
                .take(6 + extra);
            let word: String = letters
                .map(|set| char::from(set[random.usize(..set.len())]))
                .collect();
            if !self.source.words.contains(&text_fingerprint(&word)) {
                return word.into();
            }
        }
    }
}

/// Lower-case `text` in upper, lower, title or sentence case, as `model` is.
pub(super) fn in_case_of(model: &str, text: &str) -> String {
    if !model.contains(char::is_lowercase) && model.contains(char::is_uppercase) {
        return text.to_uppercase();
    }
    let mut capitals = model
        .split_whitespace()
        .map(|word| word.starts_with(char::is_uppercase));
    let first = capitals.next().unwrap_or(false);
    let last = capitals.next_back().unwrap_or(first);
    let mut cased = String::with_capacity(text.len());
    for character in text.chars() {
        let is_capital = if cased.is_empty() {
            first
        } else {
            last && cased.ends_with(' ')
        };
        cased.push(if is_capital {
            character.to_ascii_uppercase()
        } else {
            character
        });
    }
    cased
}
