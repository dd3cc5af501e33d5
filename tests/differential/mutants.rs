//! Damages real programs at random. Whatever still checks must compile and run without a fault.

use std::time::Duration;

use sno_exec::{FuelLimit, Job, Stop};
use sno_lower::{Lowering, Options};
use sno_syntax::Code;
use sno_types::{Mode, NoImports, Source};

use crate::generator::Generator;

pub fn originals() -> Vec<String> {
    let read = |folder: &str| {
        let entries =
            std::fs::read_dir(format!("{}/language/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.retain(|path| path.extension().is_some_and(|found| found != "out"));
        paths
            .into_iter()
            .map(|path| std::fs::read_to_string(path).unwrap())
    };
    let blocks = read("cases").flat_map(|suite| {
        let programs = suite.split("```sno\n").skip(1);
        programs
            .map(|rest| rest.split("```").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    });
    blocks.chain(read("programs")).collect()
}

pub fn mutant(originals: &[String], seed: u64) -> String {
    let mut random = Generator::new(seed);
    let mut text = originals[random.below(originals.len())].clone();
    for _ in 0..=random.below(2) {
        let tokens = sno_syntax::lex(&text).tokens;
        let spans: Vec<_> = tokens
            .iter()
            .map(|token| token.start as usize..token.end as usize)
            .collect();
        let [target, other] = [(); 2].map(|()| random.below(spans.len()));
        let alike = (other..spans.len())
            .chain(0..other)
            .find(|at| tokens[*at].kind == tokens[target].kind);
        let (old, new) = (&text[spans[target].clone()], &text[spans[other].clone()]);
        let replacement = match random.below(8) {
            0 => String::new(),
            1 => new.to_owned(),
            2 => format!("{old} {new}"),
            3 => [
                "[]",
                "id",
                "(fst id)",
                "Nothing",
                "(error \"\")",
                "chan",
                "{}",
                "_",
            ][random.below(8)]
            .to_owned(),
            _ => text[spans[alike.unwrap_or(other)].clone()].to_owned(),
        };
        text.replace_range(spans[target].clone(), &replacement);
    }
    text
}

/// A missing impl, or records of two orders, can show only once every type is known.
const FOUND_BY_LOWERING: [Code; 3] = [Code::TooComplex, Code::TypeError, Code::AmbiguousOrder];

/// Says whether any part of the program ran to an end in both ways.
pub fn exercise(lowering: &Lowering, source: &str) -> Result<bool, String> {
    let options = sno_types::Options {
        mode: Mode::Program,
        tests: true,
    };
    let checked = sno_mend::check(
        &mut Default::default(),
        Source::text(source),
        options,
        &mut NoImports,
    );
    let reports = checked.reports();
    let Some(program) = checked.program() else {
        return if reports.iter().any(|report| report.is_error()) {
            Ok(false)
        } else {
            Err("it fails without an error".to_owned())
        };
    };
    let mut job = Job::default();
    job.limits.time = Some(Duration::from_secs(60));
    let tests = checked
        .tests
        .iter()
        .filter_map(|test| test.entry.as_ref().ok().copied());
    let mut ran = false;
    for entry in tests.chain(program.main()) {
        let mut results = Vec::new();
        for optimise in [false, true] {
            let options = Options {
                optimise,
                check_leaks: true,
            };
            let lowered = match lowering.lower(program, entry, options) {
                Ok(lowered) => lowered,
                Err(error) if FOUND_BY_LOWERING.contains(&error.code) => continue,
                Err(error) => return Err(error.message),
            };
            sno_ir::check(&lowered.module).map_err(|error| format!("ill-formed IR: {error:?}"))?;
            let (Some(ending), transcript) =
                sno_exec::interpret(&sno_wasm::emit(&lowered.module), &job, FuelLimit::Brief)
            else {
                continue;
            };
            match ending.result {
                Err(Stop::Internal(fault) | Stop::Trap(fault)) => return Err(fault),
                Ok(_) if ending.leaked_bytes != Some(0) => {
                    return Err(format!("it leaked {:?}", ending.leaked_bytes));
                }
                Ok(value) => results.push((transcript.text(), Ok(value))),
                Err(Stop::Failed { message, .. }) => {
                    results.push((transcript.text(), Err(message)))
                }
                // The optimiser changes what a program needs of each limit.
                Err(_) => {}
            }
        }
        ran |= results.len() == 2;
        if let [plain, optimised] = &results[..]
            && plain != optimised
        {
            return Err(format!("{plain:?} became {optimised:?} when optimised"));
        }
    }
    Ok(ran)
}
