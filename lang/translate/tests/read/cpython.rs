//! Our tree of a Python program, and where each node stands, against CPython's own.

use std::io::Write;
use std::process::{Command, Stdio};

use sno_translate::ast::Language;
use sno_translate::read::read;

use crate::render::Render;

fn cpython_trees(programs: &[String]) -> Vec<String> {
    let mut python = Command::new("python3")
        .args(["-W", "ignore", "-c", include_str!("cpython.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("python3 is installed");
    let mut input = python.stdin.take().unwrap();
    input.write_all(programs.join("\0").as_bytes()).unwrap();
    drop(input);
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success());
    let trees = String::from_utf8(output.stdout).unwrap();
    trees.lines().map(String::from).collect()
}

fn assert_agreement(programs: &[String]) {
    let theirs = cpython_trees(programs);
    assert_eq!(theirs.len(), programs.len());
    let mut differences = 0;
    for (program, theirs) in programs.iter().zip(theirs) {
        let tree = read(Language::Python, program);
        let ours = tree
            .as_ref()
            .map_or("invalid".into(), |block| Render::Placed.block(block));
        if ours == theirs {
            continue;
        }
        differences += 1;
        let same = ours
            .chars()
            .zip(theirs.chars())
            .take_while(|(a, b)| a == b)
            .count();
        let excerpt = |tree: &str| -> String {
            tree.chars()
                .skip(same.saturating_sub(60))
                .take(200)
                .collect()
        };
        println!(
            "{program:.200}\n  ours:    {} {:?}",
            excerpt(&ours),
            tree.err()
        );
        println!("  CPython: {}\n", excerpt(&theirs));
    }
    assert_eq!(differences, 0, "of {} programs", programs.len());
}

/// The model-written snippets, which blank lines separate.
fn snippets() -> Vec<String> {
    let all = include_str!("snippets.txt").replace("\r\n", "\n");
    all.split("\n\n").map(String::from).collect()
}

#[test]
fn snippets_are_read_as_cpython_reads_them() {
    assert_agreement(&snippets());
}

#[test]
fn so_they_are_however_the_file_is_saved() {
    let mut programs = Vec::new();
    for snippet in snippets() {
        programs.push(format!("\u{feff}{}\r\n", snippet.replace('\n', "\r\n")));
        programs.push(format!("\x0c\n{}\n\n", snippet.replace("    ", "\t")));
    }
    assert_agreement(&programs);
}

#[test]
#[ignore = "needs SNO_PYTHON_FILES, a directory of Python files"]
fn files_are_read_as_cpython_reads_them() {
    let directory = std::env::var("SNO_PYTHON_FILES").expect("SNO_PYTHON_FILES is set");
    let files = std::fs::read_dir(directory).unwrap();
    let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    assert_agreement(&texts.collect::<Vec<_>>());
}
