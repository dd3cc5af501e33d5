//! Draws inputs and decisions over time as SVG, in the same room however many rows there are.

use std::fmt::{self, Write};

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use crate::{Decision, Rule, Scalar, ScalarType};

/// When there are this many, neighbours merge. That leaves at least one for every two pixels.
const MAX_COLUMNS: usize = 1024;
const WIDTH: f64 = 960.0;
const LEFT: f64 = 90.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 44.0;
const LANE: f64 = 116.0;
/// Where the values start and end within a lane, whose title is above them.
const HIGH: f64 = 28.0;
const LOW: f64 = 104.0;
const TICKS: usize = 5;

#[derive(Clone, Copy)]
struct Range {
    first: f64,
    least: f64,
    most: f64,
    last: f64,
}

/// Some rows in a row.
struct Column {
    first_row: u64,
    time: String,
    /// One for each lane.
    ranges: Vec<Option<Range>>,
    has_failure: bool,
}

pub struct Plot {
    title: String,
    /// The inputs, and then the result.
    lanes: Vec<(String, ScalarType)>,
    columns: Vec<Column>,
    rows: u64,
    rows_per_column: u64,
}

fn merged(earlier: Option<Range>, later: Option<Range>) -> Option<Range> {
    let both = earlier.zip(later).map(|(earlier, later)| Range {
        least: earlier.least.min(later.least),
        most: earlier.most.max(later.most),
        last: later.last,
        ..earlier
    });
    both.or(earlier).or(later)
}

fn point(value: Scalar) -> Option<Range> {
    let number = match value {
        Scalar::Int(number) => number as f64,
        Scalar::Bool(flag) => u8::from(flag).into(),
        Scalar::Float(number) if number.is_finite() => number,
        _ => return None,
    };
    Some(Range {
        first: number,
        least: number,
        most: number,
        last: number,
    })
}

impl Plot {
    pub fn new(rule: &Rule) -> Plot {
        let inputs = rule.inputs().map(|param| (param.name.clone(), param.ty));
        Plot {
            title: rule.name.clone(),
            lanes: inputs.chain([("result".to_owned(), rule.result)]).collect(),
            columns: Vec::new(),
            rows: 0,
            rows_per_column: 1,
        }
    }

    pub fn add(&mut self, decision: &Decision<'_>) {
        if self.rows.is_multiple_of(self.rows_per_column) {
            if self.columns.len() == MAX_COLUMNS {
                self.halve();
            }
            self.columns.push(Column {
                first_row: self.rows,
                time: decision.reading.time.chars().take(40).collect(),
                ranges: vec![None; self.lanes.len()],
                has_failure: false,
            });
        }
        self.rows += 1;
        let column = self.columns.last_mut().expect("the first row makes one");
        column.has_failure |= decision.result.is_err();
        if decision.reading.problem.is_none() {
            let values = decision.reading.inputs.iter().chain(&decision.result);
            for (range, value) in column.ranges.iter_mut().zip(values) {
                *range = merged(*range, point(*value));
            }
        }
    }

    fn halve(&mut self) {
        let mut old = std::mem::take(&mut self.columns).into_iter();
        while let (Some(mut earlier), Some(later)) = (old.next(), old.next()) {
            for (range, later) in earlier.ranges.iter_mut().zip(later.ranges) {
                *range = merged(*range, later);
            }
            earlier.has_failure |= later.has_failure;
            self.columns.push(earlier);
        }
        self.rows_per_column *= 2;
    }

    /// Where each column starts, and where the last one ends. They go by time if every time can
    /// be read and they rise, and otherwise by row.
    fn edges(&self) -> Vec<f64> {
        let times = self.columns.iter().map(|column| seconds(&column.time));
        let rise = |times: &Vec<f64>| times.is_sorted() && times.first() < times.last();
        let rows = || {
            self.columns
                .iter()
                .map(|column| column.first_row as f64)
                .collect()
        };
        let mut starts = times
            .collect::<Option<_>>()
            .filter(rise)
            .unwrap_or_else(rows);
        let (first, last) = (starts.first().copied(), starts.last().copied());
        let (first, last) = first.zip(last).unwrap_or_default();
        let usual_width = (last - first) / (starts.len().max(2) - 1) as f64;
        let end = last + if usual_width > 0.0 { usual_width } else { 1.0 };
        starts.push(end);
        let x = |start: f64| LEFT + (RIGHT - LEFT) * ((start - first) / (end - first));
        starts.into_iter().map(x).collect()
    }

    fn draw_lane(&self, out: &mut impl Write, lane: usize, edges: &[f64]) -> fmt::Result {
        let ((name, ty), top) = (&self.lanes[lane], TOP + LANE * lane as f64);
        let ranges = || self.columns.iter().map(|column| column.ranges[lane]);
        let (least, most) = match ranges().fold(None, merged) {
            Some(all) if *ty != ScalarType::Bool => (all.least, all.most),
            _ => (0.0, 1.0),
        };
        // Halved, so that the difference of any two Floats is finite.
        let share = |value: f64| (value / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0);
        let y = |value| top + LOW - (LOW - HIGH) * if most > least { share(value) } else { 0.5 };
        writeln!(
            out,
            r#"<text class="name" x="{LEFT}" y="{}">{}</text>"#,
            top + 18.0,
            escaped(name)
        )?;
        for value in [least, most] {
            let (y, label) = (y(value), label(value, *ty));
            writeln!(out, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#)?;
            writeln!(
                out,
                r#"<text class="end" x="{}" y="{:.1}">{label}</text>"#,
                LEFT - 8.0,
                y + 4.0
            )?;
        }
        let class = if lane + 1 == self.lanes.len() {
            "result"
        } else {
            "input"
        };
        write!(out, r#"<path class="{class}" d=""#)?;
        let mut is_joined = false;
        for (range, edge) in ranges().zip(edges.windows(2)) {
            if let Some(range) = range {
                match is_joined {
                    true => write!(out, "V{:.1}", y(range.first))?,
                    false => write!(out, "M{:.1} {:.1}", edge[0], y(range.first))?,
                }
                if range.least < range.most {
                    write!(
                        out,
                        "V{:.1}V{:.1}V{:.1}",
                        y(range.least),
                        y(range.most),
                        y(range.last)
                    )?;
                }
                write!(out, "H{:.1}", edge[1])?;
            }
            is_joined = range.is_some();
        }
        writeln!(out, r#""/>"#)
    }

    fn draw_times(&self, out: &mut impl Write, edges: &[f64], y: f64) -> fmt::Result {
        let (room, mut free_from) = ((RIGHT - LEFT) / TICKS as f64, LEFT);
        for (column, x) in self.columns.iter().zip(edges) {
            if *x >= free_from && *x < RIGHT - room / 2.0 {
                let label = match &*column.time {
                    "" => format!("row {}", column.first_row + 1),
                    time => escaped(time),
                };
                writeln!(out, r#"<path class="grid" d="M{x:.1} {}v8"/>"#, y - 20.0)?;
                writeln!(
                    out,
                    r#"<text class="middle" x="{x:.1}" y="{y}">{label}</text>"#
                )?;
                free_from = x + room;
            }
        }
        Ok(())
    }
}

/// The SVG document.
impl fmt::Display for Plot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (edges, title) = (self.edges(), escaped(&self.title));
        let lanes_height = LANE * self.lanes.len() as f64;
        let height = TOP + lanes_height + 36.0;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">
<title>Inputs and decisions of {title}</title>
<style>
text {{ font: 12px sans-serif; fill: #444 }} .name {{ font-weight: bold }} .title {{ font-size: 16px }}
.end {{ text-anchor: end }} .middle {{ text-anchor: middle }} path {{ fill: none; stroke-width: 1.5 }}
.grid {{ stroke: #ccc; stroke-width: 1 }} .input {{ stroke: #1f6fb2 }} .result {{ stroke: #111; stroke-width: 2 }}
.failure {{ fill: #fad7d2 }}
</style>
<rect width="100%" height="100%" fill="white"/>
<text class="name title" x="{LEFT}" y="28">{title}</text>
<text class="end" x="{RIGHT}" y="28">{} rows. Shaded rows trapped or could not be read.</text>"#,
            self.rows
        )?;
        let columns = self.columns.iter().zip(edges.windows(2));
        for (_, edge) in columns.filter(|(column, _)| column.has_failure) {
            let (x, width) = (edge[0], (edge[1] - edge[0]).max(1.0));
            writeln!(
                out,
                r#"<rect class="failure" x="{x:.1}" y="{TOP}" width="{width:.1}" height="{lanes_height}"/>"#
            )?;
        }
        for lane in 0..self.lanes.len() {
            self.draw_lane(out, lane, &edges)?;
        }
        self.draw_times(out, &edges, height - 16.0)?;
        writeln!(out, "</svg>")
    }
}

/// A number, or an ISO 8601 date, time or both.
fn seconds(time: &str) -> Option<f64> {
    if let Ok(number) = time.parse::<f64>() {
        return (number.abs() < 1e30).then_some(number);
    }
    let in_utc = || {
        Offset::UTC
            .to_timestamp(time.parse::<DateTime>().ok()?)
            .ok()
    };
    let since_epoch = time
        .parse()
        .ok()
        .or_else(in_utc)
        .map(jiff::Timestamp::as_duration);
    let since_midnight = || Some(time.parse::<Time>().ok()?.duration_since(Time::MIN));
    Some(since_epoch.or_else(since_midnight)?.as_secs_f64())
}

fn label(value: f64, ty: ScalarType) -> String {
    match (ty, value.to_string()) {
        (ScalarType::Unit, _) => String::new(),
        (ScalarType::Bool, _) => (value != 0.0).to_string(),
        (_, short) if short.len() <= 10 => short,
        _ if (0.01..1e6).contains(&value.abs()) => format!("{value:.3}"),
        _ => format!("{value:.3e}"),
    }
}

fn escaped(text: &str) -> String {
    let is_allowed = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let text: String = text.chars().filter(is_allowed).collect();
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
