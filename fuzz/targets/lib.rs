//! What several targets share.

use phisweep::documents::{Piece, Problem};
use phisweep::lexer::Language;

/// Takes the first byte for a row of the language table.
pub fn language_and_source(input: &[u8]) -> Option<(Language, &[u8])> {
    let (&first, source) = input.split_first()?;
    let row = usize::from(first) % Language::all().count();
    Some((Language::all().nth(row)?, source))
}

/// Words a piece's location, as a report does.
pub fn locate(piece: Piece) -> Result<(), Problem> {
    let mut words = String::new();
    let write_key = |key: &str, out: &mut String| out.push_str(key);
    piece.location.place.describe(&mut words, write_key);
    Ok(())
}
