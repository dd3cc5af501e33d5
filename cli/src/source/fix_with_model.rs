//! `sno fix --with-rag`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use serde_json::json;
use sno_agent::{Agent, Audit, Draft, Workbench};
use sno_config::{Environment, LlmTask, Root, Settings};
use sno_llm::{Client, printable};
use sno_rag::{Hit, Query, Retriever, Scope, Unobserved};
use sno_syntax::Code;
use sno_toolchain::Toolchain;

use super::files::Opened;
use crate::language::{Status, print_reports};
use crate::models::{self, ModelFlags};
use crate::output::{self, ErrorFormat};

const HITS: usize = 3;
const HIT_BYTES: usize = 1200;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("for_model").args(["backend", "url", "model", "max_steps"]).multiple(true).requires("with_rag")))]
#[group(skip)]
pub struct Args {
    /// Then have a language model mend what is left, failing tests included. The file is sent to it
    #[arg(long)]
    pub with_rag: bool,
    #[command(flatten)]
    flags: ModelFlags,
    /// How many replies the model may use [default: 12]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=200))]
    max_steps: Option<usize>,
}

pub fn run(args: &Args, file: &Opened, mut settings: Settings, dry_run: bool) -> Status {
    settings
        .client
        .llm
        .prefer(LlmTask::Fix, args.flags.choice());
    let workbench = workbench_for(file, &settings)?;
    let repair = workbench.repair(file.source.text());
    let start = Draft {
        health: workbench.examine(&repair.text),
        text: repair.text,
        steps: 0,
    };
    if start.health.is_sound() {
        file.deliver(&start.text, dry_run)?;
        say(&format!(
            "{}: it checks, and no model was needed",
            file.name
        ));
        return Ok(());
    }

    let failed = |error: Box<_>| models::fail(&error);
    let client = Client::new(&settings.client.llm, LlmTask::Fix).map_err(failed)?;
    let name = Path::new(&file.name);
    let mut audit = Audit::start(&settings.home, name, file.source.text()).map_err(failed)?;
    say(&format!(
        "Asking {client}. The audit log is {}",
        audit.path.display()
    ));
    let agent = Agent {
        client: &client,
        workbench: &workbench,
        search: &searcher(&settings),
        progress: &|step, summary| say(&format!("step {step}: {summary}")),
        max_steps: args.max_steps.unwrap_or(settings.client.llm.fix_max_steps),
    };
    let end = agent
        .mend(name, &start.text, start.health.clone(), &mut audit)
        .map_err(|error| {
            audit
                .record("end", json!({"error": error.message, "written": false}))
                .ok();
            failed(error)
        })?;

    // A text that still fails is worth having only where the file did not even check.
    let is_taken = end.health.is_sound()
        || end.health.checks()
            && !workbench
                .check(file.source.text())
                .error_reports()
                .is_empty();
    let delivered = match is_taken {
        true => file.deliver(&end.text, dry_run),
        false if file.is_stream() && !dry_run => file.store(file.source.text()),
        false => Ok(()),
    };
    let is_written = is_taken && !dry_run && delivered.is_ok();
    let entry = json!({"state": end.health.to_string(), "written": is_written, "text": end.text});
    audit.record("end", entry).map_err(failed)?;
    delivered?;
    conclude(file, &workbench, &end, is_written)
}

fn project() -> Option<PathBuf> {
    let root = Root::choose(None, &Environment::of_process()).ok()??;
    Some(root.path)
}

fn workbench_for(file: &Opened, settings: &Settings) -> Result<Workbench, ExitCode> {
    // Standard input imports from the working directory.
    let in_here = || std::env::current_dir().unwrap_or_default().join("-.sno");
    let path = file.subject.path.clone().unwrap_or_else(in_here);
    let folder = project().filter(|project| path.starts_with(project));
    let folder = folder.unwrap_or_else(|| path.parent().unwrap_or(&path).to_owned());
    let mut workbench = Workbench::new(settings, Some(path), Toolchain::new);
    match workbench.reach_into(&folder, file.source.text()) {
        Ok(()) => Ok(workbench),
        Err(error) => Err(output::fail(
            error.code(),
            error.to_string(),
            "Nothing was sent to the model. Leave out `--with-rag`, or take the secret out of the file.",
        )),
    }
}

/// Prints what is still wrong, which points into the model's last version, and then the totals.
fn conclude(file: &Opened, workbench: &Workbench, end: &Draft, is_written: bool) -> Status {
    print_reports(&workbench.check(&end.text), &file.name, &end.health.errors);
    for failure in &end.health.failures {
        let failure = printable(&sno_toolchain::shorten(failure, HIT_BYTES));
        output::fail(
            Code::TestFailed,
            failure,
            "Mend it yourself, or try another model or more steps.",
        );
    }
    let steps = if end.steps == 1 { "step" } else { "steps" };
    let fate = if is_written {
        "was written"
    } else {
        "is unchanged"
    };
    say(&format!(
        "{}: after {} {steps} {}. The file {fate}",
        file.name, end.steps, end.health
    ));
    end.health.is_sound().then_some(()).ok_or(ExitCode::FAILURE)
}

/// A search that fails is an observation like any other.
fn searcher(settings: &Settings) -> impl Fn(&str, &[Scope]) -> String {
    let retriever = Retriever::new(settings);
    let root = project();
    move |text, scopes| {
        let query = Query {
            hits: HITS,
            projects: root.as_slice(),
            ..Query::new(text, scopes)
        };
        let show = |hit: &Hit| {
            format!(
                "[{}]\n{}\n",
                hit.source,
                sno_toolchain::shorten(&hit.text, HIT_BYTES)
            )
        };
        match retriever.search(&query, &Unobserved) {
            Ok(found) if found.hits.is_empty() && found.notes.is_empty() => {
                "Nothing was found.\n".to_owned()
            }
            Ok(found) => {
                let notes = found.notes.iter().map(|note| format!("{note}\n"));
                notes.chain(found.hits.iter().map(show)).collect()
            }
            Err(error) => format!("The search failed: {}\n", error.message),
        }
    }
}

fn say(line: &str) {
    if output::error_format() == ErrorFormat::Human {
        eprintln!("{}", printable(line));
    }
}
