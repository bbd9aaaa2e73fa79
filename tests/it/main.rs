//! Tests through the real binary, linked once to keep the build quick.

mod architecture;
mod confinement;
mod documents;
mod engine;
mod flow;
mod interfaces;
mod pii;
mod support;
