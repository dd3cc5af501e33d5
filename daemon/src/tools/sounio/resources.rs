//! The Sounio library and error examples that a project holds.

use std::path::Path;

use sno_files::Walk;
use sno_toolchain::{Root, shorten};

use crate::tool::{Call, Resource, ResourceText};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MARKED_LINES: usize = 20;
const MAX_SEARCHED: usize = 50_000;
const EXAMPLES_SHOWN: usize = 3;
const EXAMPLE_BYTES: usize = 4000;
const OTHERS_NAMED: usize = 20;

pub(super) fn list(_: &Call) -> Vec<Resource> {
    let templates = [
        (
            "stdlib/{module}",
            "The README or source of a module in the project's stdlib/",
        ),
        (
            "errors/{code}",
            "The project's compile-fail tests that expect an error code",
        ),
    ];
    let resource = |(path, about)| {
        Resource::markdown(format!("sounio://{path}"), format!("sounio/{path}"), about)
    };
    templates.map(resource).into()
}

pub(super) fn read(call: &Call, uri: &str) -> Option<ResourceText> {
    let (family, name) = uri.strip_prefix("sounio://")?.split_once('/')?;
    if !call.client.local {
        return None;
    }
    let calls = call.in_each_root().ok()?;
    let mut fences = calls.iter().filter_map(|call| call.fence().ok());
    let checkout = fences.find(|fence| fence.folder("stdlib").is_some());
    let root = checkout.or_else(|| call.fence().ok())?;
    match family {
        "stdlib" => library_module(call, &root, name),
        "errors" => Some(ResourceText::markdown(examples(&root, name))),
        _ => None,
    }
}

/// A module is named as `a`, `a/b`, `a::b` or `a.b`.
fn library_module(call: &Call, root: &Root, name: &str) -> Option<ResourceText> {
    let name = name
        .replace("%2F", "/")
        .replace("%3A", ":")
        .replace("::", "/");
    let parts: Vec<&str> = name.trim_end_matches(".sio").split(['/', '.']).collect();
    if parts.iter().any(|part| part.is_empty()) {
        return None;
    }
    let (folder, own) = (parts.join("/"), parts.last()?);
    let inside = ["README.md", "lib.sio", "mod.sio", &format!("{own}.sio")]
        .map(|file| format!("{folder}/{file}"));
    inside
        .into_iter()
        .chain([format!("{folder}.sio")])
        .find_map(|path| {
            let text = call.returned(&text_of(root, &Path::new("stdlib").join(&path))?);
            Some(match path.ends_with(".md") {
                true => ResourceText::markdown(text),
                false => ResourceText::plain(text),
            })
        })
}

fn examples(root: &Root, code: &str) -> String {
    let code = code[..code.floor_char_boundary(40)].to_ascii_uppercase();
    let files = Walk::project(root.path()).files().take(MAX_SEARCHED);
    let mut tests = files
        .filter(|path| path.extension().is_some_and(|ending| ending == "sio"))
        .filter_map(|path| Some((text_of(root, &path)?, path)))
        .filter(|(text, path)| expects(text, path, &code));
    let mut page = String::new();
    for (text, path) in tests.by_ref().take(EXAMPLES_SHOWN) {
        let text = shorten(text.trim_end(), EXAMPLE_BYTES);
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        page += &format!(
            "\n## {}\n\n{fence}sounio\n{text}\n{fence}\n",
            path.display()
        );
    }
    if page.is_empty() {
        return format!(
            "The error code {code:?} has no entry: no compile-fail test of this project expects it."
        );
    }
    let others: Vec<String> = tests.map(|(_, path)| path.display().to_string()).collect();
    if !others.is_empty() {
        let named = others[..others.len().min(OTHERS_NAMED)].join(", ");
        page += &format!("\n[cut: {} more, among them {named}]\n", others.len());
    }
    format!("# {code}\n\nThese tests must fail to compile with this code.\n{page}")
}

/// Whether a file is a compile-fail test with the code, as a whole word, in one of its markers.
fn expects(text: &str, path: &Path, code: &str) -> bool {
    let lines = text.lines().take(MARKED_LINES).map(str::trim);
    let markers = lines.filter_map(|line| line.strip_prefix("//@").or(line.strip_prefix("--@")));
    let must_fail = |marker: &str| {
        ["compile-fail", "error-pattern"]
            .iter()
            .any(|key| marker.trim().starts_with(key))
    };
    let mut words = markers
        .clone()
        .flat_map(|marker| marker.split(|c: char| !c.is_alphanumeric()));
    let is_test = markers.clone().any(must_fail) || path.iter().any(|part| part == "compile-fail");
    is_test && code.contains(char::is_numeric) && words.any(|word| word.eq_ignore_ascii_case(code))
}

fn text_of(root: &Root, path: &Path) -> Option<String> {
    let (_, bytes) = root.read(path, MAX_FILE_BYTES).ok()?;
    Some(sno_text::decode_legacy(&bytes).into_owned())
}
