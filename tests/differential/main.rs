//! Runs generated programs in every way that there is, and holds each run against a reference.
//!
//! `SEEDS=0..100000 cargo test --release -p sno-tests --test differential -- --nocapture` runs more.

mod control;
mod generator;
mod program;
mod reference;
mod values;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use sno_exec::{Console, Ending, Failure, Job, MachineCode, Patience, Stop, Transcript};
use sno_lower::{Lowering, Options};
use sno_types::{Mode, NoImports, Source};

use program::Sample;

const QUICK_SEEDS: Range<u64> = 0..150;

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else {
        return QUICK_SEEDS;
    };
    let (from, to) = range.split_once("..").expect("SEEDS=FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

#[test]
fn every_way_of_running_agrees_with_the_reference() {
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(run_all).unwrap().join().unwrap();
}

fn run_all() {
    let lowering = Lowering::warm();
    let (mut compared, mut finished, mut failures) = (0, 0, Vec::new());
    for (seed, sample) in seeds().filter_map(|seed| Some((seed, program::sample(seed)?))) {
        compared += 1;
        finished += usize::from(sample.result.is_ok());
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compare(&lowering, &sample)));
        if let Err(problem) = outcome.unwrap_or(Err("the compiler panicked".to_owned())) {
            failures.push((
                sample.source.len(),
                format!("seed {seed}: {problem}\n{}", sample.source),
            ));
        }
    }
    println!("{compared} programs compared, of which {finished} end without an error");
    failures.sort();
    assert!(
        failures.is_empty(),
        "{} differ. The shortest is {}",
        failures.len(),
        failures[0].1
    );
    assert!(
        finished * 2 >= seeds().count(),
        "too few programs run to their end"
    );
}

fn compare(lowering: &Lowering, sample: &Sample) -> Result<(), String> {
    let checked = sno_types::check(Source::text(&sample.source), Mode::Program, &mut NoImports);
    let program = checked
        .program
        .as_ref()
        .ok_or_else(|| format!("{:#?}", checked.reports()[0]))?;
    let job = Job::default();
    for optimise in [false, true] {
        let options = Options {
            optimise,
            check_leaks: true,
        };
        let lowered = lowering
            .lower(program, program.main().unwrap(), options)
            .map_err(|error| error.message)?;
        sno_ir::check(&lowered.module).map_err(|error| format!("ill-formed IR: {error:?}"))?;
        let wasm = sno_wasm::emit(&lowered.module);

        let (ending, transcript) = sno_exec::interpret(&wasm, &job, Patience::ToTheEnd);
        judge(sample, ending.unwrap(), &transcript)
            .map_err(|how| format!("interpreted, {options:?}: {how}"))?;

        let console = Shared::default();
        let ending = MachineCode::compile(&wasm, &job.limits)
            .unwrap()
            .run(&job, console.clone());
        judge(sample, ending, &console.0.lock().unwrap())
            .map_err(|how| format!("as machine code, {options:?}: {how}"))?;
    }
    Ok(())
}

fn judge(sample: &Sample, ending: Ending, transcript: &Transcript) -> Result<(), String> {
    let result = match ending.result {
        Ok(_) if ending.leaked_bytes != Some(0) => {
            return Err(format!("it leaked {:?}", ending.leaked_bytes));
        }
        Ok(value) => Ok(value),
        Err(Stop::Failed { failure, .. }) => {
            Err(format!("{:?}", Failure::from_number(failure).unwrap()))
        }
        Err(other) => Err(format!("{other:?}")),
    };
    let (found, expected) = (
        (transcript.text(), result),
        (
            sample.printed.clone(),
            sample.result.clone().map_err(str::to_owned),
        ),
    );
    if found == expected {
        Ok(())
    } else {
        Err(format!("expected {expected:?}, found {found:?}"))
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Transcript>>);

impl Console for Shared {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.0.lock().unwrap().write(bytes)
    }
}
