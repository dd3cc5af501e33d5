//! The library's reference, made from its doc comments. A test keeps `docs/library.md` equal to it.

use crate::SOURCES;

/// One section of the reference.
pub struct Topic {
    pub title: &'static str,
    /// What holds for all that is in it.
    pub introduction: &'static str,
    files: &'static [&'static str],
}

pub const TOPICS: &[Topic] = &[
    Topic {
        title: "Basics",
        introduction: "A signature need not mention `Show`, `Eq` or `Ord`.",
        files: &["basics", "repr"],
    },
    Topic {
        title: "Numbers",
        introduction: "`exp`, the logarithms, trigonometry and Float `**` are within one unit in the last place, \
         and give the same bits on every machine.",
        files: &[
            "numbers",
            "divisors",
            "decimals",
            "float_bits",
            "exponentials",
            "logarithms",
            "trigonometry",
            "angles",
        ],
    },
    Topic {
        title: "Lists",
        introduction: "Lists are linked. No function here uses stack along a list, so any length that fits in \
         memory works.",
        files: &["lists", "sorting", "list_parts", "list_making", "grouping"],
    },
    Topic {
        title: "Arrays",
        introduction: "Reading an element takes constant time. So does an update, which happens in place when \
         nothing else holds the array, and otherwise copies it first. \
         [The language](language.md#updates-in-place) says what holds one.",
        files: &["arrays"],
    },
    Topic {
        title: "Strings",
        introduction: "Lengths and positions count characters. Reaching a position takes constant time, though \
         text beyond ASCII is first read once up to there. `is_alpha` and its kin know all of Unicode 14. \
         `upper` and `lower` know the common letters of the Latin, Greek, Cyrillic and Armenian scripts, \
         and leave others alone.",
        files: &[
            "strings",
            "letter_case",
            "text",
            "characters",
            "parse_number",
        ],
    },
    Topic {
        title: "Patterns",
        introduction: "Regular expressions, with the syntax and the matches of Python's `re`, in time that is \
         linear in the text. There are no back-references and no look-around. A pattern is compiled once, \
         however often it is used. A bad literal is `invalid_regex`, and any other bad pattern fails \
         the run. [Patterns](patterns.md) has the syntax.",
        files: &["regex"],
    },
    Topic {
        title: "Bytes",
        introduction: "Binary data. Reaching a position takes constant time.",
        files: &["bytes", "bytes_as_text"],
    },
    Topic {
        title: "Results",
        introduction: "Failures that a program can handle, absent values, and pairs.",
        files: &["results", "catching"],
    },
    Topic {
        title: "Maps",
        introduction: "Maps are ordered by key. Finding, adding or removing a key takes logarithmic time.",
        files: &["maps", "map_items"],
    },
    Topic {
        title: "Dictionaries",
        introduction: "Finding, adding or removing a key takes constant time on average, and logarithmic time \
         for keys that were chosen to collide. Keys are compared by `==`, except that `NaN` is equal \
         to itself. A part of a key with an `impl Eq` of your own is not hashed, so keys that differ only \
         there are searched one by one. An update copies the dictionary if its old version is still \
         held: to keep many versions, use a `Map`.",
        files: &["dicts"],
    },
    Topic {
        title: "Heaps",
        introduction: "Adding or removing an element takes logarithmic time. Either copies the heap if its old \
         version is still held. Elements that `cmp` finds equal come out in any order, the same on every run.",
        files: &["heaps"],
    },
    Topic {
        title: "Sets",
        introduction: "Sets are ordered. Finding, adding or removing a member takes logarithmic time.",
        files: &["sets"],
    },
    Topic {
        title: "Dates",
        introduction: "A time is an Int: the milliseconds since 1970 began in UTC, without leap seconds. There \
         are no named zones, so add a zone's offset to get its parts. `parse_time` also reads \
         `20240309T1430Z`, week dates such as `2024-W10-6`, and days of the year such as `2024-069`.",
        files: &["calendar", "time_text"],
    },
    Topic {
        title: "Chance",
        introduction: "A generator is a value, so each draw also gives the generator for the next. Its values can \
         be predicted: do not make secrets from them.",
        files: &["random"],
    },
    Topic {
        title: "BigInt",
        introduction: "Multiplying, dividing, showing and parsing take close to linear time. A result \
         beyond the limit is a `runtime_error`. `abs`, `sqrt`, `sum` and `product` take BigInts too.",
        files: &["big_int", "big_divisors"],
    },
    Topic {
        title: "JSON",
        introduction: "Parsing is strict: no comments and no trailing commas. \
         [The language](language.md#data-as-json) gives the JSON of each type.",
        files: &["json", "json_parser", "json_data"],
    },
    Topic {
        title: "Console",
        introduction: "Under the daemon, a program sees only what its call gave it.",
        files: &["console", "process"],
    },
    Topic {
        title: "Files",
        introduction: "Files, the network and processes. A failure is an `io_error`, and a refusal by the sandbox \
         is `permission_denied`. Reading bytes that are not UTF-8 as text fails, and names the place. \
         Waiting for a socket, a pipe or the input parks only that task.",
        files: &["files", "paths", "descriptors", "sockets"],
    },
    Topic {
        title: "Tasks",
        introduction: "Tasks take turns in a fixed order, and one runs until it has to wait. `spawn` puts a task \
         at the back of the queue. `sleep` lets the others run. A task that is still waiting when \
         `main` and every scope have ended is dropped.",
        files: &["tasks", "parallel"],
    },
    Topic {
        title: "Devices",
        introduction: "Pins are a board's own, the lines of a Linux GPIO chip, or simulated. A failure is an \
         `io_error`. [Native code](native.md#pins) says how to choose.",
        files: &["pins"],
    },
];

/// A documented declaration.
struct Entry<'a> {
    heading: String,
    doc: Vec<&'a str>,
    examples: Vec<&'a str>,
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let (mut doc, mut examples) = (Vec::new(), Vec::new());
    let mut constraint = "";
    for line in text.lines() {
        if let Some(example) = line.trim_start().strip_prefix("--- example: ") {
            examples.push(example);
        } else if let Some(sentence) = line.trim_start().strip_prefix("--- ") {
            doc.push(sentence);
        } else if !doc.is_empty() {
            constraint = line.strip_prefix("trait ").unwrap_or(constraint);
            entries.push(Entry {
                heading: heading(line, constraint),
                doc: std::mem::take(&mut doc),
                examples: std::mem::take(&mut examples),
            });
        }
    }
    entries
}

fn heading(line: &str, constraint: &str) -> String {
    let is_opaque = crate::OPAQUE_TYPES.contains(&line.split(' ').next().unwrap_or_default());
    match line.split_once(" = ") {
        Some((name, _)) if is_opaque => name.to_owned(),
        _ if line.starts_with(' ') => format!("{} ? {constraint}", line.trim_start()),
        _ => line.to_owned(),
    }
}

fn code_cell(code: &str) -> String {
    format!("`{}`", code.replace('|', "\\|"))
}

impl Topic {
    /// The section as Markdown, from its heading on.
    pub fn markdown(&self) -> String {
        let mut text = format!("## {}\n\n{}\n\n", self.title, self.introduction);
        text += "| Declaration | Meaning | Example |\n|---|---|---|\n";
        let sources = SOURCES
            .iter()
            .filter(|source| self.files.contains(&source.name));
        for entry in sources.flat_map(|source| entries(source.text)) {
            let examples: Vec<_> = entry.examples.iter().map(|code| code_cell(code)).collect();
            let cells = [
                code_cell(&entry.heading),
                entry.doc.join(" "),
                examples.join("<br>"),
            ];
            text += &format!("| {} |\n", cells.join(" | "));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/library.md");

    const OPENING: &str = "# The library

These names are always in scope, and a program's own definition of one wins. Every example is run by
the tests. This page is generated from the doc comments in `lang/std/sno`:
`UPDATE_DOCS=1 cargo test -p sno-std` rewrites it.
";

    fn page() -> String {
        let sections = TOPICS.iter().map(Topic::markdown);
        sections.fold(OPENING.to_owned(), |page, section| page + "\n" + &section)
    }

    #[test]
    fn every_public_declaration_has_a_topic() {
        for source in SOURCES
            .iter()
            .filter(|source| !entries(source.text).is_empty())
        {
            let is_listed = TOPICS
                .iter()
                .any(|topic| topic.files.contains(&source.name));
            assert!(is_listed, "add {} to TOPICS", source.name);
        }
    }

    #[test]
    fn the_page_is_current() {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(PAGE, page()).unwrap();
        }
        let is_current = fs::read_to_string(PAGE).is_ok_and(|text| text == page());
        assert!(
            is_current,
            "docs/library.md is stale: run `UPDATE_DOCS=1 cargo test -p sno-std`"
        );
    }
}
