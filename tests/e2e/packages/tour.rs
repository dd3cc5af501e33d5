//! Follows `docs/tour.md` as a new user would.
//!
//! A `sno` block is saved under the name that its first line gives. In a `console` block, each
//! command must print the lines below it, in order; `...` stands for any text.

use std::fs;
use std::path::{Path, PathBuf};

use sno_tests::Fixture;

const TOUR: &str = include_str!("../../../docs/tour.md");

struct Terminal {
    fixture: Fixture,
    folder: PathBuf,
    /// Whether each `sno` command succeeded.
    outcomes: Vec<bool>,
}

impl Terminal {
    fn enter(&mut self, command: &str, expected: &str) {
        let words: Vec<_> = command.split(' ').collect();
        match words.as_slice() {
            ["cd", folder] => self.folder.push(folder),
            ["sno", arguments @ ..] => {
                let mut sno = self.fixture.command("sno");
                let output = sno
                    .current_dir(&self.folder)
                    .args(arguments)
                    .output()
                    .unwrap();
                self.outcomes.push(output.status.success());
                let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                let mut rest = printed.as_str();
                for part in expected.lines().flat_map(|line| line.split("...")) {
                    let found = rest.split_once(part);
                    rest = found
                        .unwrap_or_else(|| panic!("`{command}` lacks {part:?} in:\n{printed}"))
                        .1;
                }
            }
            _ => panic!("the tour has an unknown command: {command}"),
        }
    }
}

fn save(folder: &Path, source: &str) {
    let name = source
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("-- "));
    fs::write(folder.join(name.expect("a file's name")), source).unwrap();
}

#[test]
fn the_tour_goes_as_written() {
    let fixture = Fixture::new();
    let mut terminal = Terminal {
        folder: fixture.root().to_owned(),
        fixture,
        outcomes: Vec::new(),
    };
    for block in TOUR.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sno", source) => save(&terminal.folder, source),
            ("console", session) => {
                for exchange in format!("\n{session}").split("\n$ ").skip(1) {
                    let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    terminal.enter(command, expected);
                }
            }
            (kind, _) => panic!("the tour has an unknown kind of block: {kind:?}"),
        }
    }
    let failures = terminal
        .outcomes
        .iter()
        .filter(|succeeded| !**succeeded)
        .count();
    assert_eq!(
        failures, 1,
        "only the test that the tour goes on to mend may fail"
    );
}
