//! What must hold for any input.

use phisweep::pii::{Detector, KnownEntities, Label, verify_value_free};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Pieces that set off each part of the detector, to be joined at random.
const PIECES: &str = "0|1|12|123|2000|4111|GB82| | |\n|\t|-|–|.|,|:|=|(|)|+|/|@|%40|://|\"|'|`|\\|#|/*|//|[|]|{|}|\
    é|Ж|王|😀|\u{301}|ß|A|Mr|St|Rue|Box|PO|NSW|Apt|corner of |and|March|Ada|Okafor|O'|ssn|MRN|dob|born|phone|x|\
    <|>|;|surname|\"given|name|patient|password|assword is |diagnosis|BSB|card|zip|NINO|Bearer |sk-|-----BEGIN PRIVATE KEY|-----END |a.org";

fn text() -> impl Strategy<Value = String> {
    let pieces = select(PIECES.split('|').collect::<Vec<_>>());
    prop::collection::vec(pieces, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_are_ordered_whole_characters(text in text(), header in text()) {
        let detector = Detector::new(KnownEntities::new([&header]));
        let mut done = 0;
        for span in detector.detect_labelled(&text, Label::of(&header)) {
            prop_assert!(done <= span.start && span.start < span.end);
            prop_assert!(text.get(span.range()).is_some());
            done = span.end;
        }
    }

    #[test]
    fn a_planted_value_never_shows(before in text(), after in text()) {
        let text = format!("{before} ; 987-65-9876 ; {after}");
        let detector = Detector::default();
        let snippet = detector.snippet(text.as_bytes(), 0..text.len(), before.len());
        let suggestion = Detector::default().suggest(&text, false).redacted;
        for masked in [detector.redact(&text).redacted, detector.mask_name(&text), snippet, suggestion] {
            prop_assert!(!masked.contains("987"), "{masked}");
        }
    }

    #[test]
    fn a_text_always_holds_its_own_words(before in text(), term in text(), after in text()) {
        let text = format!("{before} {term} {after}");
        prop_assert!(!verify_value_free(&text, &[term]).value_free);
    }

    #[test]
    fn a_snippet_of_any_bytes_is_bounded(code in prop::collection::vec(any::<u8>(), 0..900), focus in 0..900usize) {
        let snippet = Detector::default().snippet(&code, 0..code.len(), focus);
        prop_assert!(snippet.chars().count() < 270);
    }
}
