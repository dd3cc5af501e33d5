//! Replays readings through a rule, as the firmware's loop would.

use std::fmt::{self, Write as _};
use std::io::{self, Read, Write};

use sno_syntax::Code;

use crate::{Device, ENGINE, Pins, Reading, Readings, Result, Rule, Runner, SafeState, Scalar};

/// What became of one row.
pub struct Decision<'a> {
    pub reading: &'a Reading,
    /// One for each parameter. Empty when the row could not be read.
    pub args: &'a [Scalar],
    /// The error starts with its code, as in `contract_violation: ...`.
    pub result: std::result::Result<Scalar, String>,
    pub pins: Pins,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub rows: u64,
    pub trapped: u64,
    pub unreadable: u64,
    /// The line and the problem of the first row that could not be read.
    pub first_unreadable: Option<(u64, String)>,
    /// The most that the rule's heap took.
    pub heap_bytes: u32,
}

pub struct Simulation<'a, R> {
    rule: &'a Rule,
    runner: Runner<'a>,
    readings: Readings<R>,
    safe: SafeState,
    uses_pins: bool,
    args: Vec<Scalar>,
    /// What `prev` gets: zero at first, and then the last result. A trap leaves it as it is.
    pub prev: Scalar,
    pub totals: Totals,
}

impl<'a, R: Read> Simulation<'a, R> {
    pub fn new(device: &'a Device<'a>, rule: &'a Rule, csv: R) -> Result<Self> {
        let safe = rule.safe_state();
        let safe = safe.map_err(|error| device.program.sources.report(&error))?;
        let mut runner = Runner::new(device, rule)?;
        // A board starts with the declared pins of all its rules.
        for state in device.rules.iter().flat_map(Rule::safe_state) {
            runner.pins.make_safe(&state);
        }
        let mut readings = Readings::new(csv, rule.inputs())?;
        if !device.uses_pins() {
            readings.ignore_pins();
        }
        Ok(Simulation {
            rule,
            runner,
            readings,
            safe,
            uses_pins: device.uses_pins(),
            args: Vec::new(),
            prev: rule.result.zero(),
            totals: Totals::default(),
        })
    }

    /// Runs the rule on the next row.
    pub fn step(&mut self) -> Result<Option<Decision<'_>>> {
        let Some(reading) = self.readings.read()? else {
            return Ok(None);
        };
        let totals = &mut self.totals;
        totals.rows += 1;
        self.args.clear();
        let result = if let Some(problem) = &reading.problem {
            totals.unreadable += 1;
            (totals.first_unreadable).get_or_insert_with(|| (reading.line, problem.clone()));
            Err(format!("{}: {problem}", Code::BadReading))
        } else {
            let mut inputs = reading.inputs.iter().copied();
            let args = self.rule.params.iter().filter_map(|param| match param {
                _ if param.is_input() => inputs.next(),
                _ if param.is_prev() => Some(self.prev),
                _ => Some(Scalar::Unit),
            });
            self.args.extend(args);
            for (pin, level) in &reading.pins {
                self.runner.pins.set(*pin, *level);
            }
            let outcome = self.runner.call(&self.args);
            totals.heap_bytes = totals.heap_bytes.max(self.runner.heap_bytes());
            outcome.inspect(|value| self.prev = *value).map_err(|trap| {
                totals.trapped += 1;
                self.runner.pins.make_safe(&self.safe);
                format!("{}: {}", trap.code.as_str(), trap.message)
            })
        };
        Ok(Some(Decision {
            reading,
            args: &self.args,
            result,
            pins: self.runner.pins,
        }))
    }

    /// Starts the CSV of this simulation's decisions.
    pub fn table<W: Write>(&self, out: W) -> io::Result<Table<W>> {
        let mut table = Table {
            out: csv::Writer::from_writer(out),
            has_time: self.readings.has_time(),
            params: self
                .rule
                .params
                .iter()
                .map(|param| param.ty != crate::ScalarType::Unit)
                .collect(),
            has_pins: self.uses_pins,
            cell: String::new(),
        };
        let params = self.rule.params.iter().zip(&table.params);
        let params = params
            .filter(|(_, shown)| **shown)
            .map(|(param, _)| &*param.name);
        let names: Vec<&str> = (table.has_time.then_some("time").into_iter())
            .chain(params)
            .chain(["result"])
            .chain(table.has_pins.then_some("pins"))
            .chain(["error"])
            .collect();
        table.out.write_record(names).map_err(io_error)?;
        Ok(table)
    }
}

/// As in `14 rows on wasm3, 2 trapped`.
impl fmt::Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.rows == 1 { "" } else { "s" };
        write!(
            out,
            "{} row{plural} on {ENGINE}, {} trapped",
            self.rows, self.trapped
        )?;
        if self.unreadable > 0 {
            write!(out, ", {} unreadable", self.unreadable)?;
        }
        if self.heap_bytes > 0 {
            write!(out, ", {} bytes of heap", self.heap_bytes)?;
        }
        Ok(())
    }
}

/// Decisions as CSV.
pub struct Table<W: Write> {
    out: csv::Writer<W>,
    has_time: bool,
    /// Whether each parameter has a column.
    params: Vec<bool>,
    has_pins: bool,
    cell: String,
}

impl<W: Write> Table<W> {
    pub fn add(&mut self, decision: &Decision<'_>) -> io::Result<()> {
        if self.has_time {
            self.text(&decision.reading.time)?;
        }
        for position in 0..self.params.len() {
            if self.params[position] {
                self.shown(decision.args.get(position))?;
            }
        }
        self.shown(decision.result.as_ref().ok())?;
        if self.has_pins {
            self.shown(Some(decision.pins))?;
        }
        self.text(decision.result.as_ref().err().map_or("", |error| error))?;
        self.out.write_record(None::<&[u8]>).map_err(io_error)
    }

    pub fn finish(self) -> io::Result<W> {
        self.out.into_inner().map_err(|error| error.into_error())
    }

    fn shown(&mut self, value: Option<impl fmt::Display>) -> io::Result<()> {
        self.cell.clear();
        if let Some(value) = value {
            write!(self.cell, "{value}").map_err(io::Error::other)?;
        }
        self.out.write_field(&self.cell).map_err(io_error)
    }

    /// A spreadsheet must not take it for a formula.
    fn text(&mut self, text: &str) -> io::Result<()> {
        if text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() {
            return self.shown(Some(format_args!("'{text}")));
        }
        self.out.write_field(text).map_err(io_error)
    }
}

/// The writer's own error, whose kind tells a closed pipe from a full disk.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
