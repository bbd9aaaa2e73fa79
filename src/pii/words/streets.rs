//! The words that addresses are made of.

use crate::pii::keywords::{Keywords, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Ends an English street name, even in lower case.
    Street,
    /// Ends an English street name, but is an everyday word too.
    Landmark,
    /// Marks a street in a language that may put the number last.
    Foreign,
    Unit,
    /// A small word inside a name.
    Particle,
    Month,
}

#[rustfmt::skip]
static PARTS: Keywords<Part, 1024> = Keywords::new(&[
    (Part::Street, "street st road rd avenue ave boulevard blvd crescent cres terrace tce parkway pkwy
        esplanade pde hwy ln"),
    (Part::Landmark, "drive dr lane court ct place pl way close cl circle cir circuit cct square sq parade highway
        grove gardens garden gdns park hill hills view row walk loop trail trl pike ridge run alley plaza mews
        quay wharf rise green heights point crossing expressway freeway turnpike bypass causeway path pass cove
        creek estate estates vale valley vista junction landing manor meadow meadows mall promenade bend gate
        ter broadway harbor harbour island lake mount mountain ridgeway route spring springs station summit
        village ville well wells common commons dam field fields ford forest fork glen haven hollow knoll
        lodge mill mills orchard port ranch river shore shores trace track"),
    (Part::Foreign, "rue av avda avenida chemin impasse allée allee quai cours bd via viale vicolo corso piazza
        piazzale piazzetta largo strada str calle carrer carrera camino carretera ctra paseo plaça rua rúa travessa
        praça estrada alameda rodovia ul ulica ulice aleja cesta trg náměstí nám utca út útja u tér körút rkp
        krt kapu tee põik maantee mnt gata vei veien vej väg vägen gatan strasse straße weg platz gasse
        straat laan terrasse sokak sok cad caddesi jalan jl prospekt ulitsa marg nagar"),
    (Part::Unit, "unit apt apartment suite ste flat level lvl floor fl room rm building bldg shop lot"),
    (Part::Particle, "de del dels della delle dei degli di da das do dos du des la le les el los las van von der
        den am an im na nad pod sur d l e y i z v a"),
    (Part::Month, "jan january feb february mar march apr april may jun june jul july aug august sep sept september
        oct october nov november dec december monday tuesday wednesday thursday friday saturday sunday"),
]);

/// Endings of one-word street names, such as `Hauptstraße`.
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    "strasse", "straße", "str", "gasse", "weg", "platz", "allee", "damm", "ufer", "straat", "laan", "plein", "gracht",
    "kade", "dreef", "dijk", "singel", "gatan", "vägen", "väg", "gränd", "vej", "gade", "stræde", "vænget", "veien",
    "vegen", "gata", "stien", "bakken", "katu", "ntie", "kuja", "polku", "braut", "vegur", "stræti",
];

pub static AUSTRALIAN_STATES: Words<16> = Words::of("nsw vic qld wa sa tas act nt");

/// With the territories, and the codes of the armed forces' post.
pub static US_STATES: Words<128> = Words::of(
    "al ak az ar ca co ct de dc fl ga hi id il in ia ks ky la me md ma mi mn ms mo mt ne nv nh nj nm ny nc nd oh ok
     or pa ri sc sd tn tx ut vt va wa wv wi wy pr gu vi aa ae ap",
);

pub static CORNERS: Words<8> = Words::of("corner cnr intersection");

/// Words that open a letter or name its reader.
pub static GREETINGS: Words<32> = Words::of("dear hi hello mr mrs ms miss attn attention");

/// Words after which a number such as 2019 is a year.
pub static DATING: Words<16> = Words::of("in since by until during the");

/// Words soon after which an address is likely.
pub static CUES: Words<64> = Words::of(
    "address addr live lives lived living reside resides residing located moved deliver delivered ship mail",
);

pub fn part(word: &str) -> Option<Part> {
    PARTS.get(word).or_else(|| {
        let word = word.as_bytes();
        let ends_with = |ending: &&str| {
            let stem = word.len().saturating_sub(ending.len());
            stem >= 3 && word[stem..].eq_ignore_ascii_case(ending.as_bytes())
        };
        ENDINGS.iter().any(ends_with).then_some(Part::Foreign)
    })
}
