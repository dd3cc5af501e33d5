//! Reads recorded values from CSV as spreadsheets and loggers save it, one row at a time.

mod header;
mod number;
mod text;

use std::io::{self, Read};

use csv::ByteRecord;
use sno_syntax::{Code, Report};

use crate::{Param, Result, Scalar, ScalarType, error};
use header::Header;
use text::{MAX_ROW_BYTES, Text, cell};

/// How much is read to find the header and the way that numbers are written.
const SAMPLE_BYTES: usize = 64 << 10;
const MAX_TITLE_ROWS: usize = 200;
/// What a spreadsheet's last rows start with, which would otherwise pass for readings.
const SUMMARIES: &[&str] = &["total", "totals", "grand total", "sum", "average", "mean"];

/// One row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// Where it ends in the file, from 1.
    pub line: u64,
    /// Empty when the file has no column for it.
    pub time: String,
    /// One for each input, unless there is a `problem`.
    pub inputs: Vec<Scalar>,
    /// The levels in columns such as `pin4`.
    pub pins: Vec<(u8, bool)>,
    /// Why the row cannot be read.
    pub problem: Option<String>,
}

pub struct Readings<R> {
    rows: csv::Reader<Text<R>>,
    header: Header,
    params: Vec<Param>,
    record: ByteRecord,
    reading: Reading,
}

fn reader<R: Read>(source: R, delimiter: u8) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(source)
}

fn bad_readings(message: impl Into<String>, hint: impl Into<String>) -> Box<Report> {
    error(Code::BadReadings, message, hint)
}

fn unreadable(cause: impl std::fmt::Display) -> Box<Report> {
    let message = format!("Cannot read the readings: {cause}");
    error(Code::IoError, message, "Give a CSV file that you may read.")
}

fn shortened(text: &str) -> String {
    let start = text.chars().take(40);
    let mut short: String = start
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    short.extend(text.chars().nth(40).map(|_| "..."));
    short
}

impl<R: Read> Readings<R> {
    /// Finds a column for each of `params`.
    pub fn new<'p>(source: R, params: impl IntoIterator<Item = &'p Param>) -> Result<Readings<R>> {
        let params: Vec<Param> = params.into_iter().cloned().collect();
        let names: Vec<&str> = params.iter().map(|param| &*param.name).collect();
        let mut text = Text::new(source).map_err(unreadable)?;
        let header = Header::find(text.peek(SAMPLE_BYTES).map_err(unreadable)?, &names)?;
        text.skip(header.end);
        Ok(Readings {
            rows: reader(text, header.delimiter),
            reading: Reading {
                line: header.lines,
                ..Reading::default()
            },
            header,
            params,
            record: ByteRecord::new(),
        })
    }

    pub fn has_time(&self) -> bool {
        !self.header.time.is_empty()
    }

    /// The next row, past empty rows, comments and repeats of the header.
    pub fn read(&mut self) -> Result<Option<&Reading>> {
        while self.read_record()? {
            let is_empty = self.record.iter().all(|text| cell(text).is_empty());
            let is_comment = self.record.as_slice().starts_with(b"# ");
            if !is_empty && !is_comment && self.record != self.header.names {
                self.read_time();
                self.reading.problem = self.read_values().err();
                return Ok(Some(&self.reading));
            }
        }
        Ok(None)
    }

    fn read_record(&mut self) -> Result<bool> {
        self.rows.get_mut().row_bytes = 0;
        let open_quote = |what: String| {
            bad_readings(
                format!("The row after line {} {what}", self.reading.line),
                "Look there for a cell that starts with a quote, and close it.",
            )
        };
        match self.rows.read_byte_record(&mut self.record) {
            // Every line has its end, so only a quote can take a row to the end of the text.
            Ok(true) if self.rows.get_ref().has_ended => {
                Err(open_quote("has a quote that is never closed".to_owned()))
            }
            Ok(found) => {
                self.reading.line = self.header.lines + self.rows.position().line() - 1;
                Ok(found)
            }
            Err(error) => Err(match error.kind() {
                csv::ErrorKind::Io(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
                    open_quote(format!("is longer than {} MiB", MAX_ROW_BYTES >> 20))
                }
                _ => unreadable(error),
            }),
        }
    }

    fn read_time(&mut self) {
        let time = &mut self.reading.time;
        time.clear();
        for column in &self.header.time {
            if !time.is_empty() {
                time.push(' ');
            }
            time.push_str(&cell(self.record.get(*column).unwrap_or_default()));
        }
        if time.contains(',')
            && let Ok(number) = number::plain(time, self.header.mark)
        {
            *time = number;
        }
    }

    fn read_values(&mut self) -> std::result::Result<(), String> {
        let (header, record, reading) = (&self.header, &self.record, &mut self.reading);
        reading.inputs.clear();
        reading.pins.clear();
        let label = cell(record.get(0).unwrap_or_default());
        if SUMMARIES
            .iter()
            .any(|word| word.eq_ignore_ascii_case(label.trim_end_matches(':')))
        {
            return Err(format!("The row `{label}` is a summary, not a reading"));
        }
        let mut beyond = record.iter().skip(header.names.len());
        if beyond.any(|text| !cell(text).is_empty()) {
            return Err(format!(
                "The row has {} cells and the header has {}; a cell that holds the delimiter \
                 needs quotes",
                record.len(),
                header.names.len()
            ));
        }
        let read = |column: usize, name: &dyn std::fmt::Display, ty| match &*cell(
            record.get(column).unwrap_or_default(),
        ) {
            "" => Err(format!("The cell for {name} is empty")),
            text => number::value(text, ty, header.mark)
                .map_err(|why| format!("The cell for {name} is `{}`, {why}", shortened(text))),
        };
        for (param, column) in self.params.iter().zip(&header.inputs) {
            reading.inputs.push(read(*column, &param.name, param.ty)?);
        }
        for (column, pin) in &header.pins {
            let level = read(*column, &format_args!("pin {pin}"), ScalarType::Bool)?;
            reading.pins.push((*pin, level == Scalar::Bool(true)));
        }
        Ok(())
    }

    /// Leaves out the columns of pins, for rules that use none.
    pub(crate) fn ignore_pins(&mut self) {
        self.header.pins.clear();
    }
}
