//! Testing a function that takes or gives more than scalars. It becomes a property, as in a
//! source file's own tests, whose inputs are drawn by type and shrunk.

use sno_syntax::{Origin, SourceFile};
use sno_toolchain::testing::{DEFAULT_SEED, Failure, Filter, Language, Synoema, Verdict};
use sno_toolchain::{Job, Subject};

use crate::finding::{Finding, Status, Witness};
use crate::subject::Candidate;
use crate::trial::is_fault;
use crate::{Clock, File, Input};

const TEST_NAME: &str = "(the verifier's own)";
const CANNOT_DRAW: &str = "no inputs can be drawn for its type";

pub fn verify(input: &Input, file: &File, candidate: &Candidate, clock: &Clock) -> Finding {
    let checked = file.checked;
    let text = checked.sources.entry().text();
    let subject = Subject {
        path: input.subject.path.clone(),
        bytes: format!("{text}\n{}\n", property(candidate)).into_bytes(),
    };
    let mut job = Job::default();
    job.limits.time = Some(clock.allowed / 3);
    let language = Synoema {
        toolchain: input.toolchain,
        workspace: file.workspace.renewed(),
        job,
        seed: DEFAULT_SEED,
        watch: input.watch,
    };
    let tests = language.declared_tests("", &subject, &Filter::new(TEST_NAME));
    let untested = |reason| Finding::new(candidate.name, Status::Untested).because(reason);
    match tests.last().map(|test| (test.run)()) {
        Some(Verdict::Passed) => Finding::new(candidate.name, Status::Tested)
            .because("it takes or gives more than Int and Bool"),
        Some(Verdict::Failed(failure)) => match blame(*failure, checked.sources.entry()) {
            Ok(witness) => Finding::failed(candidate.name, Status::Counterexample, witness),
            Err(reason) => untested(reason),
        },
        _ => untested(CANNOT_DRAW),
    }
}

fn property(candidate: &Candidate) -> String {
    let (name, params) = (candidate.name, candidate.param_names.join(" "));
    let clauses = candidate.requires().iter();
    let clauses: Vec<String> = clauses.map(|clause| format!("({})", clause.text)).collect();
    let runs = format!("(\\_ -> true) ({name} {params})");
    match (params.as_str(), clauses.join(" && ").as_str()) {
        ("", _) => format!("test \"{TEST_NAME}\" = {runs}"),
        (_, "") => format!("test \"{TEST_NAME}\" = prop {params} -> {runs}"),
        (_, all) => {
            format!("test \"{TEST_NAME}\" = prop {params} -> {runs} when {all}")
        }
    }
}

/// The failure as the function's fault, or else why it says nothing about the function.
fn blame(failure: Failure, file: &SourceFile) -> Result<Witness, &'static str> {
    let Some(mut report) = failure.errors.into_iter().next() else {
        return Err(crate::NONE_ADMITTED);
    };
    match report.code {
        code if is_fault(code) => {}
        _ if failure.inputs.is_empty() => return Err(CANNOT_DRAW),
        _ => return Err("an input ran into a limit, or it needs files or the network"),
    }
    // A place in the appended property is no place in the user's file.
    let is_ours = report.source_origin == Origin::User;
    let (last_line, _) = file.line_col(file.text().len() as u32);
    report.span = report.span.filter(|at| !is_ours || at.line <= last_line);
    Ok(Witness {
        inputs: failure.inputs,
        report,
    })
}
