//! Each recipe is followed in a copy of this repository. Every edit is made on the line that the
//! recipe names just then, and needs that line to hold the code that it copies or changes.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture};

use crate::{about, assert_holds, list, patient_fixture, repository};
use Edit::*;

enum Edit {
    /// The line holds the first text, which becomes the second.
    Change(&'static str, &'static str),
    /// The line holds the first text, and the second goes above it.
    Above(&'static str, &'static str),
    /// The line is the last of the declaration with this name, and the text goes below it.
    After(&'static str, &'static str),
    /// The line holds this text, and the step does not apply.
    Skip(&'static str),
}

struct Checkout {
    client: Client,
    fixture: Fixture,
}

impl Checkout {
    fn new() -> Checkout {
        let (fixture, original) = (patient_fixture(), repository());
        for path in sno_files::Walk::project(&original).files() {
            fixture.write(&path, fs::read(original.join(&path)).unwrap());
        }
        Checkout {
            client: fixture.mcp(),
            fixture,
        }
    }

    fn steps(&mut self, task: &str) -> Vec<Value> {
        let recipe = self.client.call("recipe", json!({"task": task})).ok();
        list(&recipe.structured["steps"]).to_vec()
    }

    fn follow(&mut self, task: &str, edits: &[Edit]) {
        assert_eq!(
            self.steps(task).len(),
            edits.len() + 1,
            "the last step runs the tests"
        );
        for (number, edit) in edits.iter().enumerate() {
            let step = self.steps(task).remove(number);
            let file = step["file"]
                .as_str()
                .unwrap_or_else(|| panic!("no place: {step}"));
            let text = fs::read_to_string(self.fixture.root().join(file)).unwrap();
            let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
            let at = step["line"].as_u64().unwrap() as usize - 1;
            let is_right = match edit {
                Change(held, _) | Above(held, _) | Skip(held) => lines[at].contains(held),
                After(name, _) => {
                    let head = lines[..=at].iter().rfind(|line| !line.starts_with(' '));
                    head.unwrap().starts_with(name)
                        && lines.get(at + 1).is_none_or(String::is_empty)
                }
            };
            assert!(is_right, "{step} names `{}`", lines[at]);
            match *edit {
                Change(old, new) => lines[at] = lines[at].replace(old, new),
                Above(_, new) => lines.insert(at, new.to_owned()),
                After(_, new) => lines.insert(at + 1, format!("\n{new}")),
                Skip(_) => {}
            }
            self.fixture.write(file, lines.join("\n") + "\n");
            if !file.ends_with(".md") {
                let summary = about(&mut self.client, "file_summary", file).text;
                assert!(!summary.contains("rror at line"), "after {step}: {summary}");
            }
        }
    }

    /// A file that names all of these variants matches on every one, so the recipe must name it.
    fn assert_names_every_file_with(&mut self, task: &str, variants: &[&str]) {
        let steps = self.steps(task);
        let mut count = 0;
        for path in sno_files::Walk::project(self.fixture.root()).files() {
            let text = fs::read_to_string(self.fixture.root().join(&path)).unwrap_or_default();
            if variants.iter().all(|variant| text.contains(variant))
                && !path.iter().any(|it| it == "tests")
            {
                let is_named = steps
                    .iter()
                    .any(|step| step["file"].as_str() == path.to_str());
                assert!(is_named, "{task} leaves out {}", path.display());
                count += 1;
            }
        }
        assert!(count > 0, "no file has {variants:?}");
    }

    /// With the default features, as users build it. The copy shares the dependencies in our target
    /// folder, and its own version keeps its crates apart from ours.
    fn assert_compiles(&self) {
        let manifest = fs::read_to_string(self.fixture.root().join("Cargo.toml")).unwrap();
        let version = concat!("\nversion = \"", env!("CARGO_PKG_VERSION"));
        assert!(manifest.contains(version));
        let manifest = manifest.replacen(version, &format!("{version}-recipes"), 1);
        self.fixture.write("Cargo.toml", manifest);
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        // Build scripts that watch what Cargo tells a test would run again, here and afterwards.
        for (name, _) in std::env::vars() {
            if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
                cargo.env_remove(name);
            }
        }
        cargo.args(["check", "--offline", "--quiet", "-p", "sno", "--target-dir"]);
        let output = cargo
            .arg(target)
            .current_dir(self.fixture.root())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    /// The first step's file is the one that is built into the library.
    fn assert_starts_in_the_library(&mut self, task: &str) {
        let file = repository().join(self.steps(task)[0]["file"].as_str().unwrap());
        let text = fs::read_to_string(file).unwrap();
        assert!(sno_std::SOURCES.iter().any(|source| source.text == text));
    }
}

#[test]
fn following_all_three_recipes_gives_code_that_compiles() {
    let mut checkout = Checkout::new();
    add_operator(&mut checkout);
    add_builtin(&mut checkout);
    add_type(&mut checkout);
    checkout.assert_compiles();
}

#[rustfmt::skip]
fn add_operator(checkout: &mut Checkout) {
    checkout.assert_names_every_file_with("add_operator", &["::Pow =>", "::Rem =>", "::Compose =>"]);
    checkout.assert_names_every_file_with("add_operator", &["::Power =>", "::NotEqual =>", "::Cons =>"]);
    checkout.follow("add_operator", &[
        Above("    Pow,", "Mean,"),
        Above("Pow => \"**\"", "BinaryOp::Mean => \"^\","),
        Above("Pow => 11", "BinaryOp::Mean => 9,"),
        Skip("Cons | Pow"),
        Above("(Op(Pow), 2)", "[b'^', ..] => (Op(Mean), 1),"),
        Change("\"^\",", ""),
        Above("    Power,", "Mean,"),
        Above("Written::Pow => {", "Written::Mean => [TypeId::INT; 3],"),
        Above("Written::Pow => BinaryOp::Power", "Written::Mean => BinaryOp::Mean,"),
        After("int_power", "int_mean : Int -> Int -> Int\nint_mean a b = (a + b) / 2"),
        Above("IntPower \"int_power\"", "IntMean \"int_mean\": \"Int -> Int -> Int\","),
        Above("BinaryOp::Power => {", "BinaryOp::Mean => self.call_library(LibraryFn::IntMean, &[a, b], a.ty),"),
        Skip("ExprKind::Binary(BinaryOp::Power"),
        Above("| `**` | right |", "| `^` | left | mean |"),
        Skip("## Power"),
    ]);
}

#[rustfmt::skip]
fn add_builtin(checkout: &mut Checkout) {
    checkout.assert_starts_in_the_library("add_builtin");
    checkout.follow("add_builtin", &[
        After("clamp", "--- A sample.\nsample : Float -> Pair Float Int\nsample x = MkPair (float_negate x) (host_answer ())"),
        Skip("\"basics\" \"overflow\""),
        Skip("files: &[\"basics\""),
        Above("float_sqrt : Float -> Float", "float_negate : Float -> Float"),
        Above("FloatSqrt \"float_sqrt\"", "FloatNegate \"float_negate\": \"Float -> Float\","),
        Above("Op::Numeric(F64Sqrt)", "Intrinsic::FloatNegate => Op::Numeric(F64Neg),"),
        Above("host_arg_count : () -> Int", "host_answer : () -> Int"),
        Above("ArgCount \"arg_count\"", "Answer \"answer\": \"() -> Int\" on Engines,"),
        Above("$bind!(() i64)", "Answer => $bind!(() i64),"),
        Above("=> true,", "Answer => true,"),
        Above("HostCall::ArgCount => return", "HostCall::Answer => return Ok(42),"),
        Above("Print | Sleep =>", "Answer => return self.no_model(),"),
    ]);
}

#[rustfmt::skip]
fn add_type(checkout: &mut Checkout) {
    checkout.assert_starts_in_the_library("add_type");
    checkout.assert_names_every_file_with("add_type", &["Node::Char =>", "Node::Unit =>", "Node::Unknown", "Node::Function"]);
    checkout.assert_names_every_file_with("add_type", &["TypeView::Char =>", "TypeView::Unit =>"]);
    checkout.assert_names_every_file_with("add_type", &["Type::Char", "Type::Unit", "Type::Function"]);
    checkout.follow("add_type", &[
        After("Maybe", "--- A sample.\nSign = Minus | Plus"),
        Above("    Char,", "Byte,"),
        Above("CHAR: TypeId", "pub(crate) const BYTE: TypeId = TypeId(7);"),
        Change("Unknown]", "Unknown, Byte]"),
        Change("\"Char\",", "\"Char\", \"Byte\","),
        Above("TypeId::CHAR", "\"Byte\" => TypeId::BYTE,"),
        Above("Node::Char =>", "Node::Byte => self.text.push_str(\"Byte\"),"),
        Change("Node::Char |", "Node::Char | Node::Byte |"),
        Above("    Char,", "Byte,"),
        Above("TypeView::Char", "Node::Byte => TypeView::Byte,"),
        Above("Shape::Opaque", "TypeView::Byte => Shape::Opaque(\"Byte\".into()),"),
        Above("    Char,", "Byte,"),
        Change("Type::Unit,", "Type::Unit, Type::Byte,"),
        Above("CHAR: Ty ", "pub const BYTE: Ty = Ty(6);"),
        Above("return Ty::CHAR", "TypeView::Byte => return Ty::BYTE,"),
        Above("| (TypeView::Char", "| (TypeView::Byte, Type::Byte)"),
        Above("Repr::I32", "Type::Byte => Repr::I32,"),
        Above("AppendChar", "Type::Byte => by_library(self, LibraryFn::AppendChar),"),
        Change("Type::Char =>", "Type::Char | Type::Byte =>"),
        Above("Type::Char =>", "Type::Byte => Some(small),"),
    ]);
}

#[test]
fn a_step_whose_line_is_gone_says_so() {
    let mut checkout = Checkout::new();
    let file = checkout.steps("add_builtin")[0]["file"].take();
    checkout.fixture.write(file.as_str().unwrap(), "");
    let step = checkout.steps("add_builtin").remove(0);
    assert!(step["file"].is_null());
    assert_holds(
        step["action"].as_str().unwrap(),
        &["`clamp` is no longer in lang/std/sno/"],
    );
}

#[test]
fn the_additions_need_a_checkout() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for task in ["add_operator", "add_builtin", "add_type"] {
        let refusal = client.call("recipe", json!({"task": task})).error();
        assert_holds(
            refusal["message"].as_str().unwrap(),
            &["not a checkout of snod"],
        );
    }
    let unknown = client.call("recipe", json!({"task": "add_magic"})).error();
    assert_holds(&unknown.to_string(), &["bad_argument", "fix_from_error"]);
}

#[test]
fn fix_from_error_leads_to_a_program_that_runs() {
    let fixture = Fixture::new();
    fixture.write("lib/parts.sno", "-- Parts.\n\ndiffer a b = a /= b\n");
    fixture.write(
        "main.sno",
        "import \"lib/parts.sno\"\n\nsize = lenght [1 2]\n\nmain = differ size 3\n",
    );
    let mut client = fixture.mcp();
    let mut places = Vec::new();
    for _ in 0..2 {
        let recipe = client.call(
            "recipe",
            json!({"task": "fix_from_error", "file": "main.sno", "line": 3}),
        );
        let step = &recipe.ok().structured["steps"][0];
        let (file, action) = (
            step["file"].as_str().unwrap(),
            step["action"].as_str().unwrap(),
        );
        let words: Vec<&str> = action
            .split_once("Replace from ")
            .unwrap()
            .1
            .split([' ', ':', '"'])
            .collect();
        let [line, from, to] = [0, 1, 5].map(|place| words[place].parse::<usize>().unwrap() - 1);
        let text = fs::read_to_string(fixture.root().join(file)).unwrap();
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        lines[line].replace_range(from..to, words[8]);
        fixture.write(file, lines.join("\n"));
        places.push(format!("{file}:{}", step["line"]));
    }
    places.sort();
    assert_eq!(places, ["lib/parts.sno:3", "main.sno:3"]);
    let ran = client.call("sno_run", json!({"source_path": "main.sno"}));
    assert_eq!(ran.structured["stdout"], "true\n");
}

#[test]
fn fix_from_error_knows_rust_and_the_session_s_last_error() {
    let fixture = Fixture::new();
    fixture.write("a.rs", "fn one() {}\n\nfn two() -> u8 {\n    \"2\"\n}\n");
    let mut client = fixture.mcp();
    let rust = client
        .call(
            "recipe",
            json!({"task": "fix_from_error", "file": "a.rs", "line": 4}),
        )
        .ok();
    assert_holds(
        &rust.text,
        &[
            "a.rs:4 The error is at `\"2\"`",
            "a.rs:3 Read `fn two() -> u8`, to line 5",
            "cargo check",
        ],
    );
    client.call("eval", json!({"code": "lenght [1]"})).error();
    let last = client
        .call("recipe", json!({"task": "fix_from_error"}))
        .ok();
    assert_holds(&last.text, &["lenght", "length"]);
}
