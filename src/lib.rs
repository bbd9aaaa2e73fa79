//! Keeps health and personal data out of places where it must not go.
//!
//! `docs/architecture.md` maps the modules. [`cli`] and [`server`] are thin, and call the same functions.

#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod automaton;
pub mod baseline;
pub mod cli;
pub mod config;
pub mod demo;
pub mod documents;
mod draft;
pub mod engine;
pub mod entities;
pub mod guard;
pub mod lexer;
mod names;
mod parallel;
pub mod pii;
pub mod report;
pub mod rules;
pub mod sandbox;
pub mod server;
pub mod survey;
pub mod twin;
