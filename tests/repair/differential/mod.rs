//! Generated programs of other languages, run by their own language and, after repair, by us.
//!
//! README.md has the settings, and the command for a long run.

mod expansion;
mod grammar;
mod harness;
mod scripts;

use grammar::Grammar;
use harness::Language;

/// Of the programs that run, at least so many in a hundred must be repaired.
const PYTHON_PERCENT_REPAIRED: usize = 80;
const JAVASCRIPT_PERCENT_REPAIRED: usize = 80;
const HASKELL_PERCENT_REPAIRED: usize = 90;

#[test]
fn python() {
    let grammar = Grammar::read("python");
    harness::hold_against_original(Language {
        extension: "py",
        quick_seeds: 0..300,
        percent_repaired: PYTHON_PERCENT_REPAIRED,
        generate: Box::new(move |seed| expansion::generate(&grammar, seed)),
        run_originals: scripts::run_python,
    });
}

#[test]
fn javascript() {
    let grammar = Grammar::read("javascript");
    harness::hold_against_original(Language {
        extension: "js",
        quick_seeds: 0..300,
        percent_repaired: JAVASCRIPT_PERCENT_REPAIRED,
        generate: Box::new(move |seed| expansion::generate(&grammar, seed)),
        run_originals: scripts::run_javascript,
    });
}

#[test]
fn haskell() {
    let grammar = Grammar::read("haskell");
    harness::hold_against_original(Language {
        extension: "hs",
        quick_seeds: 0..100,
        percent_repaired: HASKELL_PERCENT_REPAIRED,
        generate: Box::new(move |seed| expansion::generate(&grammar, seed)),
        run_originals: scripts::run_haskell,
    });
}
