//! Values that have a shape. Each kind waits for a cheap trigger, such as a digit or an `@`.

mod credentials;
mod dates;
mod identifiers;
mod network;
mod numbers;
mod phones;

pub use numbers::grouping;

use super::{Label, Span};

/// Adds the values in `text` to `found`, unsorted. `column` labels the whole text.
pub fn find(text: &str, column: Option<Label>, found: &mut Vec<Span>) {
    numbers::find(text, column, found);
    network::find(text, found);
    credentials::find(text, found);
    identifiers::find_bank_codes(text, column, found);
}
