//! `simulate_rule`

use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use sno_rules::{Decision, ENGINE, Rule, Scalar, Simulation, Tier};
use sno_syntax::Code;
use sno_toolchain::{Mode, Subject};

use crate::tool::{Call, Reply, Tool, ToolError};

const MAX_ROWS: usize = 10_000;
/// The columns that are passed on. A rule has far fewer parameters.
const MAX_COLUMNS: usize = 256;
/// The interpreters translate a module in one go, which nothing can stop.
const MAX_MODULE_BYTES: usize = 512 << 10;

pub(super) fn tool() -> Tool {
    Tool::new(
        "simulate_rule",
        "Simulate a rule",
        "Run a `rule_*` function's device code over readings. Gives each row's result or broken contract.",
        simulate,
    )
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    code: String,
    /// Needed if there are several
    rule: Option<String>,
    /// Objects by parameter name, or CSV text. `prev` gets the previous result
    #[schemars(with = "Vec<Map<String, Json>>")]
    rows: Json,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    /// Absent when the row trapped or could not be read
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Json>,
    /// Starts with its code. For a contract, it names the clause
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// The pins that the rule drives, as in `4=1 5=0`
    #[serde(skip_serializing_if = "String::is_empty")]
    pins: String,
}

#[derive(Serialize, JsonSchema)]
struct Simulated {
    rule: String,
    /// `wasm3`, or `wasmi` in a build without it
    engine: &'static str,
    /// The size of the module
    size_bytes: usize,
    trapped: u64,
    unreadable: u64,
    rows: Vec<Row>,
    #[serde(skip)]
    text: String,
}

impl Reply for Simulated {
    fn text(&self) -> String {
        self.text.clone()
    }
}

fn simulate(call: &Call, given: Arguments) -> Result<Simulated, ToolError> {
    let (started, deadline) = (Instant::now(), call.timeout(None)?);
    let program = call.check(&Subject::text(given.code), Mode::Program);
    let device = sno_rules::compile(call.toolchain(), &program, Tier::Floats);
    let device = device.map_err(ToolError::from_reports)?;
    if device.wasm().len() > MAX_MODULE_BYTES {
        return Err(ToolError::new(
            Code::TooComplex,
            format!(
                "The rules compile to more than {} KiB",
                MAX_MODULE_BYTES >> 10
            ),
            "Give only the rule to simulate, or run `sno simulate`, which takes any size.",
        ));
    }
    let name = given.rule.as_deref().filter(|name| !name.is_empty());
    let rule = device.rule(name).map_err(|error| *error)?;
    let csv = as_csv(given.rows, rule)?;
    let simulation = Simulation::new(&device, rule, csv.as_bytes());
    let mut simulation = simulation.map_err(|error| *error)?;

    let mut table = simulation.table(Vec::new()).map_err(ToolError::internal)?;
    let mut rows = Vec::new();
    while let Some(decision) = simulation.step().map_err(|error| *error)? {
        table.add(&decision).map_err(ToolError::internal)?;
        rows.push(row(decision));
        if rows.len() > MAX_ROWS {
            return Err(too_many_rows());
        }
        if started.elapsed() > deadline || call.cancel.is_cancelled() {
            return Err(ToolError::new(
                Code::Timeout,
                format!("The simulation was stopped after {} rows", rows.len()),
                "Look for a recursion that never reaches its base case, or give fewer rows.",
            ));
        }
    }
    let table = table.finish().map_err(ToolError::internal)?;
    let table = call.returned(&String::from_utf8_lossy(&table));
    Ok(Simulated {
        text: format!("{}: {}\n{table}", rule.name, simulation.totals),
        rule: rule.name.clone(),
        engine: ENGINE,
        size_bytes: device.wasm().len(),
        trapped: simulation.totals.trapped,
        unreadable: simulation.totals.unreadable,
        rows,
    })
}

fn too_many_rows() -> ToolError {
    ToolError::bad_argument(
        format!("There are more than {MAX_ROWS} rows"),
        "Give fewer, or run `sno simulate FILE --input readings.csv`, which takes any number.",
    )
}

fn row(decision: Decision) -> Row {
    let result = decision.result.as_ref().ok().map(|value| match *value {
        Scalar::Int(number) => number.into(),
        Scalar::Bool(flag) => flag.into(),
        Scalar::Float(number) if number.is_finite() => number.into(),
        other => other.to_string().into(),
    });
    Row {
        result,
        error: decision.result.err(),
        pins: decision.pins.to_string(),
    }
}

/// Rows go through the same reader as a file does. A list, or a bare value, is the inputs in order.
fn as_csv(rows: Json, rule: &Rule) -> Result<String, ToolError> {
    let rows = match rows {
        Json::String(csv) => return Ok(csv),
        Json::Array(rows) if rows.len() > MAX_ROWS => return Err(too_many_rows()),
        Json::Array(rows) => rows,
        one => vec![one],
    };
    let inputs = || rule.inputs().map(|param| param.name.clone());
    let by_name = |row| match row {
        Json::Object(cells) => Ok(cells),
        Json::Array(cells) if cells.len() == inputs().count() => Ok(inputs().zip(cells).collect()),
        cell if inputs().count() == 1 => Ok(inputs().zip([cell]).collect()),
        _ => Err(ToolError::bad_argument(
            format!("A row does not fit the inputs of {}", rule.name),
            format!(
                "Give each row as an object with {}.",
                Vec::from_iter(inputs()).join(", ")
            ),
        )),
    };
    let rows: Vec<Map<String, Json>> = rows.into_iter().map(by_name).collect::<Result<_, _>>()?;
    let mut names: Vec<String> = inputs().filter(|_| rows.is_empty()).collect();
    for name in rows.iter().flat_map(Map::keys) {
        if names.len() < MAX_COLUMNS && !names.contains(name) {
            names.push(name.clone());
        }
    }
    let quoted = |text: &str| format!(",\"{}\"", text.replace('"', "\"\""));
    // The first column keeps a row of nulls from being skipped as empty.
    let mut csv = format!(
        "row number{}\n",
        String::from_iter(names.iter().map(|name| quoted(name)))
    );
    for (number, row) in (1..).zip(&rows) {
        sno_budget::checkpoint();
        let cells = names.iter().map(|name| match row.get(name) {
            None | Some(Json::Null) => quoted(""),
            Some(Json::String(text)) => quoted(text),
            Some(other) => quoted(&other.to_string()),
        });
        csv += &format!("{number}{}\n", String::from_iter(cells));
    }
    Ok(csv)
}
