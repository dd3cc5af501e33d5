//! The status as tables of text, which the terminal and the page both show.
//!
//! They are made from the JSON form, since `snod status` may be asking another version.

use serde_json::Value;

pub struct Table {
    pub title: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

pub struct Column {
    pub heading: &'static str,
    pub is_number: bool,
    cell: fn(&Value) -> String,
}

fn words(heading: &'static str, cell: fn(&Value) -> String) -> Column {
    Column {
        heading,
        is_number: false,
        cell,
    }
}

fn number(heading: &'static str, cell: fn(&Value) -> String) -> Column {
    Column {
        heading,
        is_number: true,
        cell,
    }
}

/// A value as plain text. A folder's name may hold control characters.
fn text(value: &Value) -> String {
    value.as_str().map_or_else(
        || value.to_string(),
        |text| text.replace(char::is_control, "\u{FFFD}"),
    )
}

fn float(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

fn millis(value: &Value) -> String {
    format!("{:.3}", float(value))
}

fn hit_rate(cache: &Value) -> String {
    let (hits, misses) = (float(&cache["hits"]), float(&cache["misses"]));
    if hits + misses == 0.0 {
        "-".into()
    } else {
        format!("{:.1}%", 100.0 * hits / (hits + misses))
    }
}

pub fn tables(status: &Value) -> Vec<Table> {
    let table = |title, key: &str, columns: Vec<Column>| {
        let row = |item| columns.iter().map(|column| (column.cell)(item)).collect();
        let rows = status[key]
            .as_array()
            .into_iter()
            .flatten()
            .map(row)
            .collect();
        Table {
            title,
            columns,
            rows,
        }
    };
    let clients = vec![
        words("Transport", |row| text(&row["transport"])),
        words("Kind", |row| {
            if row["local"] == true {
                "local"
            } else {
                "network"
            }
            .into()
        }),
        number("Open", |row| text(&row["count"])),
    ];
    let projects = vec![
        words("Folder", |row| text(&row["root"])),
        number("Clients", |row| text(&row["clients"])),
    ];
    let caches = vec![
        words("Cache", |row| text(&row["name"])),
        number("Hit rate", hit_rate),
        number("Hits", |row| text(&row["hits"])),
        number("Misses", |row| text(&row["misses"])),
        number("Entries", |row| text(&row["entries"])),
        number("KiB", |row| format!("{:.0}", float(&row["bytes"]) / 1024.0)),
    ];
    let tools = vec![
        words("Tool", |row| text(&row["name"])),
        number("Calls", |row| text(&row["calls"])),
        number("Errors", |row| text(&row["errors"])),
        number("Mean ms", |row| millis(&row["mean_ms"])),
        number("50% within", |row| millis(&row["p50_ms"])),
        number("99% within", |row| millis(&row["p99_ms"])),
        number("Slowest", |row| millis(&row["max_ms"])),
    ];
    let errors = vec![
        words("Time", |row| text(&row["time"])),
        words("Tool", |row| text(&row["tool"])),
        words("Code", |row| text(&row["code"])),
    ];
    vec![
        table("Clients", "clients", clients),
        table("Projects", "projects", projects),
        table("Caches", "caches", caches),
        table("Tools", "tools", tools),
        table("Recent errors", "recent_errors", errors),
    ]
}

/// The lines above the tables.
pub fn summary(status: &Value) -> Vec<String> {
    let seconds = status["uptime_sec"].as_u64().unwrap_or_default();
    let uptime = format!(
        "{}h {:02}m {:02}s",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    );
    let origin = if status["auto_started"] == true {
        "started by a shim"
    } else {
        "started by hand or by a supervisor"
    };
    let (version, pid, calls) = (
        text(&status["version"]),
        &status["pid"],
        &status["running_calls"],
    );
    let listeners = status["listeners"].as_array().into_iter().flatten();
    std::iter::once(format!(
        "snod {version} is running as process {pid}, {origin}. Up {uptime}. Calls running: {calls}."
    ))
    .chain(listeners.map(|listener| format!("Listening on {}", text(listener))))
    .collect()
}

/// The JSON of `snod status --json`, for a terminal.
pub fn as_text(status: &Value) -> String {
    let mut lines = summary(status);
    for table in tables(status)
        .into_iter()
        .filter(|table| !table.rows.is_empty())
    {
        let headings = table
            .columns
            .iter()
            .map(|column| column.heading.to_owned())
            .collect();
        let rows: Vec<Vec<String>> = std::iter::once(headings).chain(table.rows).collect();
        let width = |index: usize| {
            rows.iter()
                .map(|row| row[index].chars().count())
                .max()
                .unwrap_or_default()
        };
        let widths: Vec<usize> = (0..table.columns.len()).map(width).collect();
        lines.push(format!("\n{}", table.title));
        for row in &rows {
            let cells =
                row.iter()
                    .zip(&table.columns)
                    .zip(&widths)
                    .map(|((cell, column), &width)| {
                        if column.is_number {
                            format!("  {cell:>width$}")
                        } else {
                            format!("  {cell:<width$}")
                        }
                    });
            lines.push(cells.collect::<String>().trim_end().to_owned());
        }
    }
    lines.join("\n")
}
