//! Rust source as token trees. Code inside macros has no other form, so every pass of the bundler works on token trees.

pub mod attribute;
pub mod attributed;
pub mod comment;
pub mod edit;
pub mod format_string;
mod gap;
pub mod grammar;
pub mod item;
pub mod lex;
pub mod macro_rules;
pub mod predicate;
pub mod standard_macros;
pub mod token;
pub mod use_tree;
pub mod write;
