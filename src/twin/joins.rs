//! Finds the columns that share values, and gives them one pool, so that the twin's keys join too.
//!
//! Each takes its values from the start of the pool, so the smaller set lies within the larger.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;

use super::form::{Form, Part};
use super::invent;
use super::profile::{Source, number};
use super::quantity::revealing_extreme;
use crate::documents::table::Cell;
use crate::parallel;
use crate::pii::Label;

/// How many of a column's values are looked for in another.
const PROBES: usize = 32;
/// How many larger columns it is compared with, which keeps a very wide sheet quick.
const MAX_LEADS: usize = 256;

pub(super) fn fill_pools(
    plan: &mut [Part],
    source: &Source,
    random: &mut Rng,
    cancel: &AtomicBool,
) {
    // Each family has its own seed, so the twin is the same on any number of cores.
    let seeded = |family| (family, random.u64(..));
    let families: Vec<(Vec<usize>, u64)> = families(plan, source).into_iter().map(seeded).collect();
    let filled = parallel::map(&families, |(family, seed)| {
        match cancel.load(Ordering::Relaxed) {
            true => Vec::new(),
            false => pools(family, plan, source, &mut Rng::with_seed(*seed)),
        }
    });
    for (member, pool) in filled.into_iter().flatten() {
        plan[member].pool = pool;
    }
}

/// Each member's position and pool.
fn pools(
    family: &[usize],
    plan: &[Part],
    source: &Source,
    random: &mut Rng,
) -> Vec<(usize, Vec<Cell>)> {
    // An id must not be a real one, and a number may be, so an id sets the form for both.
    let is_id = |member: &&usize| matches!(plan[**member].form, Form::Code(_));
    let is_number = matches!(plan[family[0]].form, Form::Quantity(_));
    let lead = family.iter().find(is_id).filter(|_| is_number);
    let lead = *lead.unwrap_or(&family[0]);
    let size = family
        .iter()
        .map(|member| plan[*member].twin_distinct())
        .max();
    let pool = invent::pool(&plan[lead], size.unwrap_or(1), source, random);
    if family.len() == 1 {
        return vec![(lead, pool)];
    }
    // What refers to a key must not outrun the rows that the key's sheet has room for.
    let mut keys = pool.len();
    let own_pool = |&member: &usize| {
        let part = &plan[member];
        let size = part
            .twin_distinct()
            .min(if part.is_unique() { pool.len() } else { keys });
        if part.is_unique() {
            keys = keys.min(size);
        }
        let own = |cell| respell(cell, &plan[lead], part);
        let mut cells: Vec<Cell> = pool[..size].iter().map(own).collect();
        if let Form::Quantity(scale) = &part.form {
            // The pool avoids the lead's extremes, and this column has its own.
            while let Some(index) = revealing_extreme(scale, part, cells.iter()) {
                cells.remove(index);
            }
            if cells.is_empty() {
                cells = invent::pool(part, size, source, random);
            }
        }
        (member, cells)
    };
    family.iter().map(own_pool).collect()
}

/// The positions of parts that share values, each list from the most distinct values to the fewest.
fn families(plan: &[Part], source: &Source) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..plan.len()).collect();
    order.sort_by_key(|index| (Reverse(plan[*index].distinct()), !plan[*index].is_unique()));
    let (mut joinable, mut alone) = (Vec::<Vec<usize>>::new(), Vec::new());
    for index in order {
        let part = &plan[index];
        let can_join = match part.form {
            Form::Null | Form::Boolean => false,
            Form::Quantity(_) => source.sheets.len() > 1,
            Form::Code(_) | Form::Words(_) => true,
        };
        let leads = joinable.iter_mut().rev().take(MAX_LEADS).rev();
        match leads
            .filter(|_| can_join)
            .find(|family| joins(part, &plan[family[0]], source))
        {
            Some(family) => family.push(index),
            None if can_join => joinable.push(vec![index]),
            None => alone.push(vec![index]),
        }
    }
    joinable.extend(alone);
    joinable
}

fn joins(part: &Part, lead: &Part, source: &Source) -> bool {
    let is_elsewhere = part.column.0 != lead.column.0;
    // Small whole numbers lie within any run of ids, so they need a reason beyond that.
    let is_named_for = |part: &Part, key: &Part| {
        let name = part.header.trim().to_lowercase();
        let sheet = source.sheets[key.column.0]
            .sheet
            .name
            .as_deref()
            .unwrap_or_default();
        let mentions = |text: &str| !name.is_empty() && text.to_lowercase().starts_with(&name);
        mentions(key.header)
            || mentions(sheet)
            || Label::of(part.header) == Some(Label::Role)
            || part.sample.iter().all(|cell| number(cell) >= Some(100.0))
    };
    let is_alike = || match (&part.form, &lead.form) {
        (Form::Code(_) | Form::Words(_), Form::Code(_) | Form::Words(_)) => {
            part.column != lead.column
        }
        (Form::Quantity(_), Form::Code(_)) => is_elsewhere && is_named_for(part, lead),
        (Form::Code(_), Form::Quantity(_)) => is_elsewhere && is_named_for(lead, part),
        (a, b) => {
            is_elsewhere
                && a.column_type() == b.column_type()
                && part.header.trim().eq_ignore_ascii_case(lead.header.trim())
        }
    };
    let probes = part.group.values.all().iter().take(PROBES);
    let most_missing = probes.len() / 2;
    let mut missing = probes.filter(|value| !lead.group.values.contains(**value));
    is_alike() && missing.nth(most_missing).is_none()
}

/// A value of the lead's pool, stored as the other part stores its own.
fn respell(cell: &Cell, lead: &Part, part: &Part) -> Cell {
    match (&lead.form, &part.form) {
        (Form::Quantity(from), Form::Quantity(to)) if let Some(value) = from.read(cell) => {
            to.write(value, part)
        }
        _ => invent::stored_like(part.sample[0], cell.text.clone()),
    }
}
