//! `sno reports`: lists and exports what agents reported.

use std::process::ExitCode;

use serde_json::{Value, json};
use sno_config::{Settings, TelemetryMode};
use sno_syntax::Code;
use snod::tools::report::store::{Store, StoreError, Stored};

use crate::output;

const CSV_COLUMNS: [&str; 11] = [
    "id",
    "kind",
    "count",
    "first_seen",
    "last_seen",
    "project",
    "summary",
    "details",
    "code",
    "sources",
    "last_error",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List or export what agents reported, the most often reported first
    Reports(Arguments),
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Arguments {
    /// Print every field, as a JSON array
    #[arg(long)]
    json: bool,
    /// Print every field, as CSV
    #[arg(long)]
    csv: bool,
    /// Remove all reports
    #[arg(long)]
    clear: bool,
}

pub fn run(Command::Reports(arguments): Command) -> ExitCode {
    let settings = match output::settings() {
        Ok(settings) => settings,
        Err(status) => return status,
    };
    match show(&arguments, &settings) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => output::fail(
            Code::IoError,
            error.to_string(),
            "The reports were left as they are.",
        ),
    }
}

fn show(arguments: &Arguments, settings: &Settings) -> Result<(), StoreError> {
    let store = Store::path(&settings.home)
        .exists()
        .then(|| Store::open(&settings.home))
        .transpose()?;
    if arguments.clear {
        println!(
            "Reports removed: {}.",
            store.map_or(Ok(0), |store| store.clear())?
        );
        return Ok(());
    }
    let reports = store.map_or(Ok(Vec::new()), |store| store.list())?;
    if arguments.json {
        println!("{:#}", json!(reports));
    } else if arguments.csv {
        print!("{}\r\n", CSV_COLUMNS.join(","));
        reports
            .iter()
            .for_each(|report| print!("{}\r\n", csv_row(&json!(report))));
    } else if !reports.is_empty() {
        println!(
            "{:>5}  {:<13}  {:<10}  Summary",
            "Times", "Kind", "Last seen"
        );
        reports
            .iter()
            .for_each(|report| println!("{}", terminal_row(report)));
    } else if settings.telemetry.llm_failures == TelemetryMode::Off {
        let file = settings.home.config_file();
        println!(
            "No reports. To collect them, set llm_failures = \"local-only\" under [telemetry] in {}.",
            file.display()
        );
    } else {
        println!("No reports.");
    }
    Ok(())
}

/// An agent wrote the summary, so it must not be able to steer the terminal.
fn terminal_row(report: &Stored) -> String {
    let summary = report.content.summary.replace(char::is_control, " ");
    format!(
        "{:>5}  {:<13}  {:.10}  {summary}",
        report.count, report.content.kind, report.last_seen
    )
}

fn csv_row(report: &Value) -> String {
    let cell = |column| {
        let text = match &report[column] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        // A spreadsheet would run such a cell as a formula.
        let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) {
            "'"
        } else {
            ""
        };
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    };
    CSV_COLUMNS.map(cell).join(",")
}
