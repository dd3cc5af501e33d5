//! The tools with which an agent says where the language or its documents let it down.

pub mod store;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_config::{Settings, TelemetryMode, ToolGroup};
use sno_syntax::Code;

use crate::tool::{Call, Group, Reply, Tool, ToolError};
use store::{Content, Store};

const MAX_SUMMARY_BYTES: usize = 1000;
const MAX_PART_BYTES: usize = 16 << 10;

pub fn group() -> Group {
    let tool = |name: &'static str, title, description| {
        let kind = name.trim_start_matches("report_");
        Tool::new(name, title, description, move |call: &Call, arguments| {
            report(call, kind, arguments)
        })
        .writes()
    };
    let tools = vec![
        tool(
            "report_doc_gap",
            "Report a gap",
            "Record, locally, something that the docs do not say.",
        ),
        tool(
            "report_contradiction",
            "Report a contradiction",
            "Record, locally, that the docs disagree with each other or the compiler.",
        ),
        tool(
            "report_ambiguity",
            "Report an ambiguity",
            "Record, locally, wording that can be read two ways.",
        ),
        tool(
            "report_failure",
            "Report a failure",
            "Record, locally, a task that you could not get to work.",
        ),
    ];
    Group::new(ToolGroup::Report, tools).listed_when(
        "`telemetry.llm_failures` is `local-only`. `sno reports` shows what they stored",
        |shared, _| is_on(&shared.settings),
    )
}

fn is_on(settings: &Settings) -> bool {
    settings.telemetry.llm_failures == TelemetryMode::LocalOnly
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// One line
    summary: String,
    details: Option<String>,
    code: Option<String>,
    /// What you read
    sources: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct Receipt {
    stored: bool,
    /// How often this summary has been reported from this project.
    count: u32,
    message: String,
}

impl Reply for Receipt {}

fn report(call: &Call, kind: &str, arguments: Arguments) -> Result<Receipt, ToolError> {
    let home = &call.settings().home;
    if !is_on(call.settings()) {
        let message = "Reports are off, so nothing was stored. To keep them on this machine, set llm_failures = \"local-only\" \
            under [telemetry] in ~/.sno/config.toml (or the one in SNO_HOME), then run `snod stop`.";
        return Ok(Receipt {
            stored: false,
            count: 0,
            message: message.into(),
        });
    }
    check(&arguments)?;
    let content = Content {
        kind: kind.to_owned(),
        project: call
            .client
            .roots
            .first()
            .map(|root| root.display().to_string())
            .unwrap_or_default(),
        summary: arguments.summary.trim().to_owned(),
        details: arguments.details,
        code: arguments.code,
        sources: arguments.sources,
        last_error: call
            .session
            .memory()
            .last_error
            .as_ref()
            .map(|error| serde_json::json!(error)),
    };
    let count = Store::open(home)
        .and_then(|mut store| store.add(&content))
        .map_err(|error| {
            ToolError::new(
                Code::IoError,
                format!("The report was not stored: {error}"),
                "Tell the user, and go on with your task.",
            )
        })?;
    Ok(Receipt {
        stored: true,
        count,
        message: "Stored on this machine.".into(),
    })
}

fn check(arguments: &Arguments) -> Result<(), ToolError> {
    if arguments.summary.trim().is_empty() {
        return Err(ToolError::bad_argument(
            "Argument `summary` is blank",
            "Say in one line what went wrong.",
        ));
    }
    let sizes = [
        ("summary", arguments.summary.len(), MAX_SUMMARY_BYTES),
        (
            "details",
            arguments.details.as_ref().map_or(0, String::len),
            MAX_PART_BYTES,
        ),
        (
            "code",
            arguments.code.as_ref().map_or(0, String::len),
            MAX_PART_BYTES,
        ),
        (
            "sources",
            arguments
                .sources
                .iter()
                .flatten()
                .map(|source| source.len() + 1)
                .sum(),
            MAX_PART_BYTES,
        ),
    ];
    match sizes.into_iter().find(|(_, size, limit)| size > limit) {
        None => Ok(()),
        Some((name, size, limit)) => Err(ToolError::bad_argument(
            format!("Argument `{name}` has {size} bytes, and at most {limit} are stored"),
            "Send only the part that shows the problem.",
        )),
    }
}
