//! Runs generated programs in every way that there is, and holds each run against a reference.
//!
//! `SEEDS=FROM..TO` chooses other seeds. tests/README.md has the command for a long run.

mod arms;
mod arrays;
mod catching;
mod chains;
mod control;
mod generator;
mod mutants;
mod overflow;
mod program;
mod reference;
mod texts;
mod values;
mod ways;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use sno_lower::Lowering;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Of a file's programs, how many there were and how many ran to an end.
type Tally = (usize, usize);

/// Makes a file from every `step` seeds, tries each, and fails with the shortest that go wrong. At
/// least one seed in `share` must give a program that runs to an end.
fn for_seeds<T>(
    quick: Range<u64>,
    step: usize,
    share: usize,
    make: impl Fn(Range<u64>) -> (String, T) + Send,
    attempt: impl Fn(&Lowering, &str, T) -> Result<Tally, String> + Send,
) {
    let seeds = std::env::var("SEEDS").map_or(quick, |range| {
        let (from, to) = range.split_once("..").expect("SEEDS=FROM..TO");
        from.parse().unwrap()..to.parse().unwrap()
    });
    let run = move || {
        let lowering = Lowering::warm();
        let (mut tried, mut ended, mut failures) = (0, 0, Vec::new());
        for first in seeds.clone().step_by(step) {
            let own = first..seeds.end.min(first + step as u64);
            let (source, expected) = make(own.clone());
            match catch_unwind(AssertUnwindSafe(|| attempt(&lowering, &source, expected)))
                .unwrap_or(Err("the compiler panicked".to_owned()))
            {
                Ok(tally) => (tried, ended) = (tried + tally.0, ended + tally.1),
                Err(problem) => {
                    println!("seeds {own:?} went wrong");
                    failures.push(format!("seeds {own:?}: {problem}\n{source}"));
                }
            }
        }
        println!("{tried} programs passed, of which {ended} ran to an end");
        failures.sort_by_key(String::len);
        assert!(
            failures.is_empty(),
            "{} went wrong. The shortest:\n{}",
            failures.len(),
            failures[..failures.len().min(3)].join("\n")
        );
        assert!(
            ended * share >= seeds.count(),
            "too few programs get far enough"
        );
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap();
    });
}

fn hold_against_the_reference(quick: Range<u64>, programs_in_a_file: usize) {
    // An executable cannot start while a child of another thread still has it open for writing.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let make = |seeds: Range<u64>| {
        let samples: Vec<_> = seeds.filter_map(program::sample).collect();
        (program::source(&samples), samples)
    };
    for_seeds(
        quick,
        programs_in_a_file,
        2,
        make,
        |lowering, source, samples| {
            ways::compare(lowering, source, &samples)?;
            let ended = samples.iter().filter(|sample| sample.result.is_ok());
            Ok((samples.len(), ended.count()))
        },
    );
}

#[test]
fn programs_alone_agree_with_the_reference() {
    hold_against_the_reference(0..60, 1);
}

/// They share the library's instances and each type's closures, and take less time to compile.
#[test]
fn programs_together_agree_with_the_reference() {
    hold_against_the_reference(60..210, 50);
}

#[test]
fn damaged_programs_cause_no_fault() {
    let originals = mutants::originals();
    let make = |seeds: Range<u64>| (mutants::mutant(&originals, seeds.start), ());
    for_seeds(0..2000, 1, 10, make, |lowering, source, ()| {
        Ok((1, mutants::exercise(lowering, source)?.into()))
    });
}
