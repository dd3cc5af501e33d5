//! Finds the delimiter, the row of column names, and the column of each parameter.

use std::collections::HashMap;
use std::io::Read;

use csv::ByteRecord;

use super::number::{DecimalMark, proven_mark};
use super::text::cell;
use super::{bad_readings, reader, shortened};
use crate::{Pins, Result};

const DELIMITERS: &[u8] = b";\t|,";
const TIME_NAMES: &[&str] = &[
    "timestamp",
    "datetime",
    "time",
    "date",
    "ts",
    "t",
    "seconds",
    "minute",
    "hour",
    "day",
];

pub(super) struct Header {
    pub delimiter: u8,
    pub names: ByteRecord,
    /// Where the readings start, in bytes and in lines.
    pub end: usize,
    pub lines: u64,
    /// One for each name that was asked for.
    pub inputs: Vec<usize>,
    /// A date and a time of day may have a column each.
    pub time: Vec<usize>,
    pub pins: Vec<(usize, u8)>,
    pub mark: DecimalMark,
}

/// A row that might be the header, when read with one delimiter.
struct Candidate {
    delimiter: u8,
    names: ByteRecord,
    start: usize,
    end: usize,
    matches: usize,
}

/// Letters and digits in lower case, so that `Soil Moisture` is `soil_moisture`.
fn key(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

/// The ways to match a name, best first: exactly, by its letters, and before a unit in brackets.
const SPELLINGS: [fn(&str) -> String; 3] = [str::to_owned, key, |name| {
    key(name.split(['(', '[']).next().unwrap_or(name))
}];

/// A row's columns by name, in each spelling.
struct Columns([HashMap<String, Vec<usize>>; 3]);

impl Columns {
    fn of(names: &ByteRecord) -> Columns {
        Columns(SPELLINGS.map(|spell| {
            let mut columns = HashMap::<_, Vec<_>>::new();
            for (column, name) in names.iter().enumerate() {
                columns.entry(spell(&cell(name))).or_default().push(column);
            }
            columns
        }))
    }

    fn named(&self, wanted: &str) -> &[usize] {
        let mut spelled = self.0.iter().zip(SPELLINGS);
        let found = spelled.find_map(|(columns, spell)| columns.get(&spell(wanted)));
        found.map_or(&[], Vec::as_slice)
    }
}

/// The header is the row that has the most of the wanted names. A title can have one too, so
/// among equals it is the first with the most cells.
fn best_candidate(start: &[u8], wanted: &[&str]) -> Option<Candidate> {
    let rank = |row: &Candidate| {
        let filled = row.names.iter().filter(|name| !cell(name).is_empty());
        let is_a_name = |name: &&[u8]| cell(name).contains(char::is_alphabetic);
        (
            row.matches,
            filled.filter(is_a_name).count(),
            row.names.len(),
        )
    };
    let mut best: Option<Candidate> = None;
    for &delimiter in DELIMITERS {
        let (mut rows, mut names) = (reader(start, delimiter), ByteRecord::new());
        for _ in 0..super::MAX_TITLE_ROWS {
            let start = rows.position().byte() as usize;
            if !rows.read_byte_record(&mut names).unwrap_or(false) {
                break;
            }
            let columns = Columns::of(&names);
            let present = wanted.iter().filter(|name| !columns.named(name).is_empty());
            let row = Candidate {
                delimiter,
                matches: present.count(),
                names: names.clone(),
                start,
                end: rows.position().byte() as usize,
            };
            if best.as_ref().is_none_or(|best| rank(&row) > rank(best)) {
                best = Some(row);
            }
        }
    }
    best
}

impl Header {
    /// `start` is the first lines of the file.
    pub fn find(start: &[u8], wanted: &[&str]) -> Result<Header> {
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xD0\xCF\x11\xE0") {
            let hint = "Save the sheet as CSV, and give that file.";
            return Err(bad_readings("The readings are a workbook, not CSV", hint));
        }
        let Some(row) = best_candidate(start, wanted) else {
            let hint = format!(
                "Start with a row that names the columns: {}",
                wanted.join(",")
            );
            return Err(bad_readings("The readings are empty", hint));
        };
        let columns = Columns::of(&row.names);
        let inputs = wanted
            .iter()
            .map(|name| only_column(&row.names, &columns, name));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        check_ends(&start[row.start..], &row)?;
        let named = |name: &str| columns.named(name).first().copied();
        let mut time: Vec<usize> = match (named("date"), named("time")) {
            (Some(date), Some(time)) => vec![date, time],
            _ => Vec::from_iter(TIME_NAMES.iter().find_map(|name| named(name))),
        };
        time.retain(|column| !inputs.contains(column));
        let pins = row.names.iter().enumerate();
        let pins = pins.filter_map(|(column, name)| Some((column, pin(&key(&cell(name)))?)));
        Ok(Header {
            lines: start[..row.end]
                .iter()
                .filter(|byte| **byte == b'\n')
                .count() as u64,
            mark: decimal_mark(&start[row.end..], &row),
            pins: pins.collect(),
            delimiter: row.delimiter,
            names: row.names,
            end: row.end,
            inputs,
            time,
        })
    }
}

/// A header that runs on past `text` would swallow readings, or leave its own end as one.
fn check_ends(text: &[u8], header: &Candidate) -> Result<()> {
    let mut rows = reader(text.chain(&b"more"[..]), header.delimiter);
    if rows.byte_records().nth(1).is_some() {
        return Ok(());
    }
    Err(bad_readings(
        format!(
            "The header has a quote that is never closed, or is longer than {} KiB",
            super::SAMPLE_BYTES >> 10
        ),
        "Look in the row of column names for a cell that starts with a quote, and close it.",
    ))
}

fn pin(key: &str) -> Option<u8> {
    let number = key.strip_prefix("pin").or(key.strip_prefix("gpio"))?;
    number.parse().ok().filter(|pin| *pin < Pins::COUNT)
}

fn only_column(names: &ByteRecord, columns: &Columns, wanted: &str) -> Result<usize> {
    match *columns.named(wanted) {
        [column] => Ok(column),
        [first, second, ..] => Err(bad_readings(
            format!(
                "Columns {} and {} are both called {wanted}",
                first + 1,
                second + 1
            ),
            "Rename or remove the one that the rule should not read.",
        )),
        [] => {
            let names: Vec<String> = names.iter().map(|name| shortened(&cell(name))).collect();
            let mut error = bad_readings(
                format!("The readings have no column called {wanted}"),
                format!(
                    "Columns match parameters by name, so rename the column or the parameter. \
                     The row that looks most like a header has: {}.",
                    names[..names.len().min(30)].join(", ")
                ),
            );
            let likeness = |name: &String| strsim::jaro_winkler(&key(name), &key(wanted));
            let nearest = names
                .into_iter()
                .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            error.did_you_mean = nearest.filter(|name| likeness(name) > 0.8);
            Err(error)
        }
    }
}

fn decimal_mark(readings: &[u8], header: &Candidate) -> DecimalMark {
    let mut seen = Vec::new();
    for row in reader(readings, header.delimiter).byte_records().flatten() {
        let marked = row
            .iter()
            .filter(|text| text.iter().any(|byte| b".,".contains(byte)));
        seen.extend(marked.filter_map(|text| proven_mark(&cell(text))));
        seen.dedup();
    }
    match seen[..] {
        [mark] => DecimalMark::Seen(mark),
        _ if header.delimiter == b';' && header.names.len() > 1 => DecimalMark::Likely(','),
        _ => DecimalMark::Likely('.'),
    }
}
