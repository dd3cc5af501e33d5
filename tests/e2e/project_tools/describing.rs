//! What each `dev` tool says about a small project.

use serde_json::json;
use sno_tests::Fixture;

use crate::{about, assert_holds, list};

const LIB: &str = "\
//! Plane shapes.

mod area;
pub mod units;
mod unused;

pub use area::{Shape, measure as area_of};

/// Größe ≠ bytes, so this line shifts byte offsets.
pub async fn draw<T>(
    canvas: &mut T, // where to
    shape: Shape,
) -> bool
where
    T: Send,
{
    helper()
}

pub(crate) fn helper() -> bool {
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn draws() {}

    #[tokio::test]
    async fn waits() {}
}
";

const AREA: &str = "\
pub enum Shape {
    Dot,
    Square(f64),
}

impl Shape {
    pub fn scaled(self, by: f64) -> Shape {
        let _ = by;
        self
    }

    fn secret(&self) {}
}

pub fn measure(shape: &Shape) -> f64 {
    0.0
}

pub fn never_exported() {}
";

const FAN: &str = "\
-- Controls a fan.

--- How hard the fan blows.
Level = Off | Percent Int

--- The speed for a temperature.
--- example: speed 40 == 40
--- > speed 0
--- 0
speed : Int -> Int
  requires celsius > -50
  ensures result <= 100
speed celsius = clamp 0 100 ((celsius - 30) * 4)

mod Text
  shout word = word ++ \"!\"

level celsius =
  percent = speed celsius
  ? percent == 0 -> Off : Percent percent

test \"is off when cold\" = level 0 == Off
";

fn project() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n");
    fixture.write(
        "crates/geo/Cargo.toml",
        "[package]\nname = \"plane-shapes\"\n",
    );
    fixture.write("crates/geo/src/lib.rs", LIB);
    fixture.write("crates/geo/src/area.rs", AREA);
    fixture.write(
        "crates/geo/src/units/mod.rs",
        "pub const INCH: f64 = 2.54;\n",
    );
    fixture.write("crates/geo/src/unused.rs", "pub fn hidden() {}\n");
    fixture.write("rules/fan.sno", FAN);
    fixture
}

#[test]
fn the_overview_has_crates_modules_lines_and_tests() {
    let overview = project().mcp().call("project_overview", json!({})).ok();
    assert_eq!(
        overview.text,
        "project: 52 lines of Rust in 4 files, 22 lines of Synoema in 1 file, 5 tests\n\
         plane-shapes (crates/geo), 52 lines, 2 tests: area units unused\n\
         rules/, 22 lines, 3 tests: fan.sno\n"
    );
    assert_eq!(overview.structured["cut"], false);
    let empty = Fixture::new().mcp().call("project_overview", json!({}));
    assert_holds(&empty.ok().text, &["no .rs or .sno file"]);
}

#[test]
fn the_public_api_is_what_another_crate_can_name() {
    let fixture = project();
    let mut client = fixture.mcp();
    let mut info = |name: &str| client.call("crate_info", json!({"crate_name": name}));
    let mut names = |name: &str| {
        let api = info(name).ok().structured;
        let names = list(&api["items"])
            .iter()
            .map(|item| item["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    };
    for name in ["plane-shapes", "plane_shapes", "geo", "crates/geo"] {
        assert_eq!(names(name), "area_of draw Shape units::INCH Shape::scaled");
    }
    assert_eq!(names("geo::Shape"), "Shape Shape::scaled");
    assert_eq!(names("geo::units"), "units::INCH");
    assert_eq!(names("rules"), "speed Text.shout level Level");
    let signatures = "src/area.rs:\n1 pub enum Shape { Dot, Square }\n6 impl Shape\n7   pub fn scaled(self, by: f64) -> Shape\n";
    assert_holds(&info("geo").text, &["Plane shapes.", signatures]);
    assert_holds(&info("rules").text, &["18 level : Int -> Level"]);
    let unknown = info("plain-shape").error();
    assert_eq!(unknown["code"], "not_found");
    assert_eq!(
        unknown["llm_hint"],
        "The nearest names: plane-shapes, rules/."
    );
    assert_eq!(info("geo::nothing").error()["code"], "not_found");
}

#[test]
fn re_exports_may_form_a_cycle() {
    let fixture = Fixture::new();
    fixture.write(
        "Cargo.toml",
        "[package]\nname = \"ring\"\n[lib]\npath = \"ring.rs\"\n",
    );
    let ring = "pub use a::*;\nmod a { pub use crate::b::*; pub fn one() {} }\nmod b { pub use super::a::*; pub fn two() {} }";
    fixture.write("ring.rs", ring);
    let api = fixture
        .mcp()
        .call("crate_info", json!({"crate_name": "ring"}));
    assert_holds(&api.ok().text, &["2 pub fn one()", "3 pub fn two()"]);
}

#[test]
fn a_rust_summary_is_the_same_however_the_file_was_saved() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let utf16 = [0xFEFF]
        .into_iter()
        .chain(LIB.encode_utf16())
        .flat_map(u16::to_le_bytes);
    let windows = format!("\u{FEFF}{}", LIB.replace('\n', "\r\n"));
    for bytes in [LIB.into(), windows.into_bytes(), utf16.collect()] {
        fixture.write("lib.rs", bytes);
        assert_eq!(
            about(&mut client, "file_summary", "./lib.rs").text,
            "lib.rs: 31 lines, 2 tests\n3 mod area\n4 pub mod units\n5 mod unused\n\
             7 pub use area::Shape\n7 pub use area::measure as area_of\n\
             10 pub async fn draw<T>(canvas: &mut T, shape: Shape) -> bool where T: Send\n\
             20 pub(crate) fn helper() -> bool\n25 mod tests\n27   fn draws()\n30   async fn waits()\n"
        );
    }
}

#[test]
fn a_synoema_summary_has_inferred_types() {
    assert_eq!(
        about(&mut project().mcp(), "file_summary", "rules/fan.sno").text,
        "rules/fan.sno: 22 lines, 3 tests\n4 Level = Off | Percent Int\n10 speed : Int -> Int\n\
         15 mod Text\n16   shout : String -> String\n18 level : Int -> Level\n22 test \"is off when cold\"\n"
    );
}

#[test]
fn docs_have_the_description_types_contracts_and_examples() {
    let fixture = project();
    let mut client = fixture.mcp();
    assert_eq!(
        about(&mut client, "doc_query", "rules/fan.sno").text,
        "rules/fan.sno\nControls a fan.\n4 Level = Off | Percent Int\n  How hard the fan blows.\n\
         10 speed : Int -> Int\n  The speed for a temperature.\n  requires celsius > -50\n  ensures result <= 100\n  \
         example: speed 40 == 40\n  example: speed 0 gives 0\n\
         16 Text.shout : String -> String\n18 level : Int -> Level\n"
    );
    fixture.write("a.sno", "--- The file.\n\n--- The value.\none = 1\n");
    let docs = about(&mut client, "doc_query", "a.sno").structured;
    assert_eq!(docs["description"], "The file.");
    assert_eq!(docs["functions"][0]["doc"], "The value.");
    let unix = about(&mut client, "doc_query", "rules/fan.sno").text;
    for line_end in ["\r\n", "\r"] {
        fixture.write("rules/fan.sno", FAN.replace('\n', line_end));
        assert_eq!(about(&mut client, "doc_query", "rules/fan.sno").text, unix);
    }
    let rust = client.call("doc_query", json!({"file": "crates/geo/src/lib.rs"}));
    assert_eq!(rust.error()["code"], "bad_argument");
}

#[test]
fn context_has_the_enclosing_function_and_twenty_lines_either_side() {
    let fixture = project();
    fixture.write(
        "long.rs",
        format!("fn long() {{\n{}}}\n", "    step();\n".repeat(98)),
    );
    let mut client = fixture.mcp();
    let mut at = |file: &str, line: u32| {
        client.call("get_context_for_edit", json!({"file": file, "line": line}))
    };
    let long = at("long.rs", 50).ok();
    let lines = list(&long.structured["lines"])
        .iter()
        .map(|it| it["line"].as_u64().unwrap());
    assert!(lines.eq(30..=70));
    assert_holds(
        &long.text,
        &[
            "long.rs:50 is in `fn long()`, lines 1-100\n30|",
            "\n50:    step();\n",
        ],
    );
    let method = at("crates/geo/src/area.rs", 8).text;
    assert_holds(
        &method,
        &["`pub fn scaled(self, by: f64) -> Shape`, lines 7-10, of `impl Shape`"],
    );
    assert_holds(
        &at("rules/fan.sno", 19).text,
        &["`level : Int -> Level`, lines 18-20"],
    );
    assert!(at("rules/fan.sno", 1).ok().structured["enclosing"].is_null());
    assert_eq!(
        at("long.rs", 500).error()["llm_hint"],
        "Give a `line` from 1 to 100."
    );
    assert_eq!(at("long.rs", 0).error()["code"], "bad_argument");
}

#[test]
fn a_file_in_the_middle_of_an_edit_is_still_described() {
    let fixture = Fixture::new();
    fixture.write("area.rs", AREA.replace("let _ = by;", "let _ = (by;"));
    fixture.write("a.sno", "good = true\nbad = (1 +\nlater = \"x\"\n");
    fixture.write("b.sno", "good = true\nbad = 1 + good\n");
    let mut client = fixture.mcp();
    fixture.write("Cargo.toml", "[package]\nname = \"half\"\n[dependencies\n");
    client
        .call("crate_info", json!({"crate_name": "half"}))
        .ok();
    let rust = about(&mut client, "file_summary", "area.rs").text;
    assert_holds(
        &rust,
        &[
            "Syntax error at line",
            "7   pub fn scaled(",
            "15 pub fn measure(",
        ],
    );
    let context = client.call(
        "get_context_for_edit",
        json!({"file": "area.rs", "line": 8}),
    );
    assert_holds(&context.text, &["pub fn scaled(", "lines 7-10"]);
    let unparsed = about(&mut client, "file_summary", "a.sno").text;
    assert_holds(&unparsed, &["Syntax error at line", "1 good", "3 later"]);
    let mistyped = about(&mut client, "file_summary", "b.sno").text;
    assert_holds(&mistyped, &["Error at line 2", "1 good : Bool"]);
}

#[test]
fn no_file_brings_the_daemon_down() {
    let fixture = Fixture::new();
    let chain = |link: &str, count| format!("fn f() {{ {} 1 }}", link.repeat(count));
    let mut deep = vec![format!(
        "const X: u8 = {}1{};",
        "(".repeat(200_000),
        ")".repeat(200_000)
    )];
    deep.push(format!("fn f() {}{}", "{".repeat(900), "}".repeat(900)));
    deep.push(format!(
        "type T = {}u8{};",
        "A<B,".repeat(6000),
        ">".repeat(6000)
    ));
    for link in [
        "!",
        "& ",
        "return ",
        "|a, b| ",
        "1 + ",
        "a = ",
        "if a {} else ",
        "{} + ",
    ] {
        // One is beyond the bound, and the others are around it.
        deep.extend([60_000, 19_000, 9_000, 4_500].map(|count| chain(link, count)));
    }
    let mut client = fixture.mcp();
    about(
        &mut client,
        "file_summary",
        fixture.write("deep.rs", "").to_str().unwrap(),
    );
    let daemon = fixture.daemon_pid();
    for text in deep {
        fixture.write("deep.rs", text);
        assert_holds(
            &about(&mut client, "file_summary", "deep.rs").text,
            &["deep.rs: 1 line"],
        );
    }
    fixture.write("binary.rs", b"\x7fELF\0\0\xff");
    let binary = client.call("file_summary", json!({"file": "binary.rs"}));
    assert_eq!(binary.error()["message"], "binary.rs is not a text file");
    assert_eq!(fixture.daemon_pid(), daemon);
}

#[test]
fn docs_leave_out_what_a_file_does_not_export() {
    let fixture = Fixture::new();
    let source = "export (gross)\n--- With tax.\ngross n = n + rate\n--- Of tax.\nrate = 2\n\
                  mod Inner\n  --- Deep.\n  depth = 1\n";
    fixture.write("tax.sno", source);
    let docs = fixture.mcp().call("doc_query", json!({"file": "tax.sno"}));
    let text = docs.ok().text;
    assert!(text.contains("With tax."), "{text}");
    assert!(
        !text.contains("Of tax.") && !text.contains("depth"),
        "{text}"
    );
}
