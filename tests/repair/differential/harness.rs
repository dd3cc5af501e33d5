//! Holds the repairs of generated programs against their originals. It knows no language.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};

use sno_toolchain::Mode;

use super::scripts::{self, Printed};
use crate::{Compiler, with_compiler};

const FAILURES_SHOWN: usize = 25;
const REFUSALS_SHOWN: usize = 12;
/// An original that prints more than this has a value that doubles in a loop, and is skipped.
const MAX_PRINTED_BYTES: usize = 50_000;

pub struct Language {
    pub extension: &'static str,
    /// The seeds of an ordinary test run.
    pub quick_seeds: Range<u64>,
    /// The least share of the programs that run which must be repaired.
    pub percent_repaired: usize,
    pub generate: Box<dyn Fn(u64) -> Generated + Send>,
    /// Runs all the programs in their own language. One that fails there gives `None`.
    pub run_originals: fn(&[&str]) -> Vec<Option<Printed>>,
}

pub struct Generated {
    pub text: String,
    /// The risky features that it uses, to label a failure.
    pub features: Vec<String>,
}

/// A program whose original ran.
struct Case<'a> {
    seed: u64,
    program: &'a Generated,
    printed: Printed,
    repaired: String,
    verdict: Verdict,
}

enum Verdict {
    /// With the first error's message.
    Refused(String),
    /// With what it printed.
    Ran(String),
    Wrong(String),
}

fn chosen_seeds(quick: Range<u64>) -> Range<u64> {
    let Ok(range) = env::var("SEEDS") else {
        return quick;
    };
    let parse = || {
        let (from, to) = range.split_once("..")?;
        Some(from.parse().ok()?..to.parse().ok()?)
    };
    parse().expect("SEEDS has the form FROM..TO")
}

/// The repaired text, and what came of it.
fn repair_and_run(compiler: &Compiler, text: &str) -> (String, Verdict) {
    let repair = compiler.repair(text);
    if let Some(error) = repair.remaining.iter().find(|report| report.is_error()) {
        let verdict = match error.code {
            sno_syntax::Code::CompileError => Verdict::Wrong(error.message.to_string()),
            _ => Verdict::Refused(error.message.to_string()),
        };
        return (repair.text, verdict);
    }
    let verdict = match compiler.output(&repair.text) {
        // The originals have no value of `main` to show.
        Ok(output) => Verdict::Ran(output.strip_suffix("()\n").unwrap_or(&output).to_owned()),
        Err(code) => Verdict::Wrong(format!("the run ended with {code}")),
    };
    (repair.text, verdict)
}

fn compare_outputs(cases: &mut [Case]) {
    let (mut places, mut outputs) = (Vec::new(), Vec::new());
    for (place, case) in cases.iter().enumerate() {
        if let Verdict::Ran(output) = &case.verdict {
            places.push(place);
            outputs.push((&case.printed, output.as_str()));
        }
    }
    for (place, difference) in places.into_iter().zip(scripts::differences(&outputs)) {
        if let Some(difference) = difference {
            cases[place].verdict = Verdict::Wrong(difference);
        }
    }
}

fn print_refusals(cases: &[Case]) {
    let mut counts = BTreeMap::new();
    for case in cases {
        if let Verdict::Refused(message) = &case.verdict {
            counts.entry(message).or_insert((0, case.seed)).0 += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    for (message, (count, seed)) in counts.iter().take(REFUSALS_SHOWN) {
        println!("{count:6} refused, such as seed {seed}: {message}");
    }
}

/// A line for each failure, the smallest program first. Each is written out beside its repair.
fn record_failures(cases: &[Case], extension: &str, folder: &Path) -> Vec<String> {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir_all(folder).unwrap();
    let mut lines = Vec::new();
    for case in cases {
        if let Verdict::Wrong(problem) = &case.verdict {
            let Generated { text, features } = case.program;
            let file = folder.join(case.seed.to_string());
            fs::write(file.with_extension(extension), text).unwrap();
            fs::write(file.with_extension("sno"), &case.repaired).unwrap();
            let line = format!("seed {} [{}]: {problem}", case.seed, features.join(" "));
            lines.push((text.len(), line));
        }
    }
    lines.sort();
    lines.into_iter().map(|(_, line)| line).collect()
}

fn dump(programs: &[(u64, Generated)], extension: &str, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (seed, program) in programs {
        // The extension is also in the name, so that the repairs of two languages can lie side by side.
        let features = program.features.join("-");
        let name = format!("{extension}{seed}-{features}.{extension}");
        fs::write(folder.join(name), &program.text).unwrap();
    }
}

fn judge<'a>(
    compiler: &Compiler,
    language: &Language,
    programs: &'a [(u64, Generated)],
) -> Vec<Case<'a>> {
    let texts: Vec<&str> = programs.iter().map(|(_, each)| &*each.text).collect();
    let mut cases = Vec::new();
    for ((seed, program), printed) in programs.iter().zip((language.run_originals)(&texts)) {
        let Some(printed) = printed else { continue };
        if printed.to_string().len() > MAX_PRINTED_BYTES {
            continue;
        }
        let attempt = AssertUnwindSafe(|| repair_and_run(compiler, &program.text));
        let (repaired, verdict) = catch_unwind(attempt)
            .unwrap_or_else(|_| (String::new(), Verdict::Wrong("a panic".to_owned())));
        cases.push(Case {
            seed: *seed,
            program,
            printed,
            repaired,
            verdict,
        });
    }
    compare_outputs(&mut cases);
    cases
}

/// Fails if a repair prints other values than its original or fails, or if too few are repaired.
pub fn hold_against_original(language: Language) {
    with_compiler(Mode::Program, move |compiler| {
        let extension = language.extension;
        let programs: Vec<_> = chosen_seeds(language.quick_seeds.clone())
            .map(|seed| (seed, (language.generate)(seed)))
            .collect();
        if let Some(folder) = env::var_os("DUMP") {
            dump(&programs, extension, Path::new(&folder));
        }
        let cases = judge(compiler, &language, &programs);
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("repair-{extension}"));
        let failures = record_failures(&cases, extension, &folder);
        let is_right = |case: &&Case| matches!(case.verdict, Verdict::Ran(_));
        let right = cases.iter().filter(is_right).count();
        let (generated, ran, wrong) = (programs.len(), cases.len(), failures.len());
        println!(
            "{extension}: of {generated} programs, {ran} run. {right} are repaired and print the same, \
             {wrong} go wrong, and {} are refused",
            ran - right - wrong
        );
        print_refusals(&cases);
        assert!(
            failures.is_empty(),
            "{wrong} went wrong, and are in {}. The smallest:\n{}",
            folder.display(),
            failures[..wrong.min(FAILURES_SHOWN)].join("\n")
        );
        assert!(ran * 4 >= generated * 3, "too few of the originals run");
        let percent = language.percent_repaired;
        assert!(
            right * 100 >= ran * percent,
            "under {percent}% are repaired"
        );
    });
}
