//! Runs generated programs in every way that there is, and holds each run against a reference.
//!
//! `SEEDS=0..100000 cargo test --release -p sno-tests --test differential -- --nocapture` runs more.

mod control;
mod generator;
mod mutants;
mod program;
mod reference;
mod values;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use sno_exec::{Console, Ending, Failure, Job, MachineCode, Patience, Stop, Transcript};
use sno_lower::{Lowering, Options};
use sno_toolchain::{Emit, NativeTarget, build_native};
use sno_types::{Checked, Mode, NoImports, Source};

use program::Sample;

/// Tries each seed's program, and fails with the shortest that goes wrong. `attempt` says whether
/// the program counts, and at least one in `share` must.
fn for_seeds<T>(
    quick: Range<u64>,
    share: usize,
    make: impl Fn(u64) -> Option<(String, T)> + Send,
    attempt: impl Fn(&Lowering, &str, T) -> Result<bool, String> + Send,
) {
    let seeds = std::env::var("SEEDS").map_or(quick, |range| {
        let (from, to) = range.split_once("..").expect("SEEDS=FROM..TO");
        from.parse().unwrap()..to.parse().unwrap()
    });
    let run = move || {
        let lowering = Lowering::warm();
        let (mut tried, mut counted, mut failures) = (0, 0, Vec::new());
        for (seed, (source, expected)) in seeds.clone().filter_map(|seed| Some((seed, make(seed)?)))
        {
            tried += 1;
            match catch_unwind(AssertUnwindSafe(|| attempt(&lowering, &source, expected)))
                .unwrap_or(Err("the compiler panicked".to_owned()))
            {
                Ok(counts) => counted += usize::from(counts),
                Err(problem) => {
                    failures.push((source.len(), format!("seed {seed}: {problem}\n{source}")))
                }
            }
        }
        println!("{tried} programs, of which {counted} ran to an end");
        failures.sort();
        let shortest: Vec<&str> = failures
            .iter()
            .take(3)
            .map(|(_, report)| report.as_str())
            .collect();
        assert!(
            failures.is_empty(),
            "{} went wrong. The shortest:\n{}",
            failures.len(),
            shortest.join("\n")
        );
        assert!(
            counted * share >= seeds.count(),
            "too few programs get far enough"
        );
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap();
    });
}

#[test]
fn every_way_of_running_agrees_with_the_reference() {
    let make = |seed| program::sample(seed).map(|sample| (sample.source.clone(), sample));
    for_seeds(0..150, 2, make, |lowering, _, sample| {
        compare(lowering, &sample).map(|()| sample.result.is_ok())
    });
}

#[test]
fn damaged_programs_cause_no_fault() {
    let originals = mutants::originals();
    let make = |seed| Some((mutants::mutant(&originals, seed), ()));
    for_seeds(0..2000, 10, make, |lowering, source, ()| {
        mutants::exercise(lowering, source)
    });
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
    as_executable(&checked, sample).map_err(|how| format!("as an executable: {how}"))
}

fn as_executable(checked: &Checked, sample: &Sample) -> Result<(), String> {
    let built = build_native(checked, "main.sno", NativeTarget::host(), Emit::Exe)
        .map_err(|errors| errors[0].message.clone())?;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main");
    std::fs::write(&path, built.bytes).unwrap();
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let output = std::process::Command::new(&path).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let is_right = match &sample.result {
        Ok(value) => output.status.success() && stdout == format!("{}{value}\n", sample.printed),
        Err(kind) => {
            output.status.code() == Some(1)
                && stdout == sample.printed
                && stderr.replace('_', "").contains(&kind.to_lowercase())
        }
    };
    if is_right {
        Ok(())
    } else {
        Err(format!(
            "expected {:?}, found {}:\n{stdout}{stderr}",
            sample.result, output.status
        ))
    }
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
