//! A scan's result: which findings belong in it, and how it reads as text, JSON, SARIF or HTML.

mod filter;
pub mod html;
pub mod json;
mod owners;
pub mod sarif;
mod store;
mod sweep;
mod terminal;
pub mod text;
mod wording;

pub use filter::Filter;
pub use store::{FindingStore, Order};
pub use sweep::{BaselineTotals, Snippet, Sweep, Totals};
pub use terminal::terminal_safe;
pub use wording::{count, error_message, gap, name_of};
