//! The wording of every code, beside what triggers it.
//!
//! Each file of `cases` holds cases that open with a line `== CODE`. A case is a program, which is
//! checked, or else a [script](script). All cases of a code make the one snapshot of that name.
//! After a change of wording, run this with `INSTA_UPDATE=always`, and review the diff.

mod script;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use sno_config::{Home, Settings};
use sno_syntax::{Code, Report, SourceFile};
use sno_toolchain::{Mode, Reach, Subject, Toolchain};

const FOLDER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../tests/e2e/source_tools/wording"
);

/// The codes that have no case, and why.
const WITHOUT_A_CASE: [(Code, &str); 3] = [
    (Code::Cancelled, "no reply is sent to a caller who gave up"),
    (Code::InternalError, "it takes a fault in snod"),
    (Code::Unfinished, "it depends on the machine's speed"),
];

macro_rules! files_of_cases {
    ($($name:ident)*) => {
        const FILES: &[&str] = &[$(stringify!($name)),*];
        $(#[test]
        fn $name() {
            assert_snapshots(stringify!($name));
        })*
    };
}

files_of_cases!(text names types mismatches warnings running limits calls packages search models schemas installation);

#[test]
fn every_code_has_a_snapshot_and_every_snapshot_a_code() {
    let mut covered: Vec<Code> = FILES
        .iter()
        .flat_map(|file| cases(file).into_keys())
        .collect();
    let expected: BTreeSet<String> = covered.iter().map(|code| format!("{code}.snap")).collect();
    let stored = sno_tests::commands::names_in(Path::new(FOLDER).join("snapshots"));
    assert_eq!(BTreeSet::from_iter(stored), expected);

    covered.extend(WITHOUT_A_CASE.map(|(code, _)| code));
    for code in Code::ALL {
        let places = covered.iter().filter(|found| *found == code).count();
        assert_eq!(places, 1, "{code} needs cases, all in one file");
    }
}

fn cases(file: &str) -> BTreeMap<Code, Vec<String>> {
    let text = fs::read_to_string(format!("{FOLDER}/cases/{file}.txt")).unwrap();
    let mut cases = BTreeMap::<Code, Vec<String>>::new();
    for case in format!("\n{text}").split("\n== ").skip(1) {
        let (code, body) = case.split_once('\n').unwrap();
        let of_code = cases.entry(code.parse().unwrap()).or_default();
        of_code.push(format!("{}\n", body.trim_end()));
    }
    cases
}

fn assert_snapshots(file: &'static str) {
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    let transcripts = thread.spawn(|| transcripts(file)).unwrap().join().unwrap();
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_snapshot_path(Path::new(FOLDER).join("snapshots"));
    settings.bind(|| {
        for (code, transcript) in transcripts {
            insta::assert_snapshot!(code.as_str(), transcript);
        }
    });
}

/// For each code, its cases with what they give.
fn transcripts(file: &str) -> BTreeMap<Code, String> {
    let home = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_process(&Settings::defaults(Home::at(home.path())));
    let mut transcripts = BTreeMap::new();
    let mut missed = String::new();
    for (code, cases) in cases(file) {
        let mut shown = Vec::new();
        for case in cases {
            let transcript = if script::is_script(&case) {
                script::run(&case)
            } else {
                check(&toolchain, &case)
            };
            // A case does not spell its code, so only the product can have put it there.
            assert!(!shows(&case, code), "{case}");
            if !shows(&transcript, code) {
                writeln!(missed, "This does not give {code}:\n{transcript}").unwrap();
            }
            shown.push(transcript);
        }
        transcripts.insert(code, shown.join("\n========\n"));
    }
    assert!(missed.is_empty(), "{missed}");
    transcripts
}

/// Whether the code stands in `text` as a terminal, JSON or a row of CSV has it.
fn shows(text: &str, code: Code) -> bool {
    let forms = [
        format!("[{code}]: "),
        format!("\"{code}\""),
        format!(",{code}: "),
        format!(",\"{code}: "),
    ];
    forms.iter().any(|form| text.contains(form))
}

/// The program, and its errors and warnings as `sno check` shows them, each with its fixes.
fn check(toolchain: &Toolchain, text: &str) -> String {
    let checked = toolchain.check(&Subject::text(text), Mode::Program, &Reach::NoFiles);
    let source = checked.sources.entry();
    let mut transcript = text.to_owned();
    for report in checked.reports() {
        let rendered = report.render("main.sno", Some(source), false);
        write!(transcript, "\n{rendered}\n{}", repair_of(&report, source)).unwrap();
    }
    transcript
}

/// What only the JSON of an error says.
fn repair_of(report: &Report, source: &SourceFile) -> String {
    let mut text = format!("fixability: {:?}\n", report.fixability).to_lowercase();
    if let Some(name) = &report.did_you_mean {
        writeln!(text, "did you mean: {name}").unwrap();
    }
    for fix in &report.fixes {
        let at = fix.span;
        let start = source.offset(at.line, at.col) as usize;
        let end = source.offset(at.end_line, at.end_col) as usize;
        let (old, new) = (&source.text()[start..end], &fix.replacement);
        writeln!(text, "fix at {}:{}: {old:?} -> {new:?}", at.line, at.col).unwrap();
    }
    text
}
