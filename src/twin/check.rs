//! The last look at a twin before it is written.

use super::form::{Form, Part};
use super::profile::{Source, fingerprint, number};
use super::quantity::revealing_extreme;
use super::{Error, Table};
use crate::documents::table::{Cell, Value, is_boolean, is_null};

/// No text or id may be anywhere in the source, and no column's least or greatest value may be its
/// real one. Other numbers and dates can match by chance, as ages must.
pub(super) fn against_source(
    tables: &[Table],
    plan: &[Part],
    source: &Source,
) -> Result<(), Error> {
    for parts in plan.chunk_by(|a, b| a.column == b.column) {
        let (sheet, column) = parts[0].column;
        let cells = || tables[sheet].columns[column].iter().flatten();
        let may_match = |cell: &Cell| {
            let is_quantity = |part: &Part| match &part.form {
                Form::Quantity(scale) => scale.read(cell).is_some(),
                Form::Boolean => matches!(number(cell), Some(0.0 | 1.0)),
                _ => false,
            };
            matches!(cell.value, Value::Bool(_) | Value::Error)
                || is_null(&cell.text)
                || is_boolean(&cell.text)
                || parts.iter().any(is_quantity)
        };
        let repeats = |cell: &Cell| source.values.contains(&fingerprint(cell)) && !may_match(cell);
        let reveals = |part: &Part| match &part.form {
            Form::Quantity(scale) => revealing_extreme(scale, part, part.pool.iter()).is_some(),
            _ => false,
        };
        if cells().any(repeats) || parts.iter().any(reveals) {
            return Err(Error::CheckFailed {
                sheet: sheet + 1,
                column: column + 1,
            });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;
    use crate::pii::Detector;
    use crate::twin::{form, joins, profile, rows};

    #[test]
    fn a_real_text_or_extreme_fails_the_check() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.csv");
        std::fs::write(&path, "ward,salary\nOncology,51200\nRenal,98750\n").unwrap();
        let (detector, cancel) = (Detector::default(), AtomicBool::new(false));
        let source = profile::read(&path, &detector, &cancel, &|_| {}).unwrap();
        let failing_column = |planted: Option<(usize, &str)>| {
            let mut random = fastrand::Rng::with_seed(1);
            let mut plan = form::plan(&source, &detector, 10);
            joins::fill_pools(&mut plan, &source, &mut random, &cancel);
            if let Some((part, text)) = planted {
                plan[part].pool = vec![Cell::text(0, text)];
            }
            let tables = rows::assemble(&source, &plan, 10, &mut random);
            match against_source(&tables, &plan, &source) {
                Err(Error::CheckFailed { column, .. }) => Some(column),
                _ => None,
            }
        };
        assert_eq!(failing_column(None), None);
        assert_eq!(failing_column(Some((0, "RENAL"))), Some(1));
        assert_eq!(failing_column(Some((1, "98750"))), Some(2));
    }
}
