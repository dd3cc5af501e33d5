//! Both kinds of model, against the Python packages and in a running daemon.

use std::fs;

use sno_tests::{Fixture, eventually};

use crate::support::*;

const ODD_TEXTS: &[&str] = &[
    "Größe naïve café ÅNGSTRÖM İstanbul",
    "排序 a列表b Привет, мир",
    "x[SEP]y [MASK] [mask] [unused7] ##ing",
    "tab\there\u{a0}no-break\u{200b}zero\u{7}bell\u{b}vertical",
    "🦀🦀 crab🦀cake “quoted” it's 3.14e-10 a_b->c",
];

/// Packs a page without its fences and some odd texts, and asserts that Python gets the same vectors for them.
pub fn assert_agrees_with_python(fixture: &Fixture, name: &str) {
    for (number, text) in ODD_TEXTS.iter().enumerate() {
        fixture.write(format!("odd/{number}.md"), text);
    }
    fixture.write(
        "odd/long-word.md",
        format!("short {} words", "ab".repeat(60)),
    );
    fixture.write(
        "odd/tour.md",
        include_str!("../../../docs/tour.md").replace("```", ""),
    );
    fixture.write("odd/many-tokens.sno", "f x = [1 2] ++ g (x)\n".repeat(200));
    fixture.write(
        "odd/many-letters.sno",
        "international understanding ".repeat(130) + &"zebra ".repeat(200),
    );
    let pack = fixture.folder().join("pack").display().to_string();
    sno(fixture, &["build-index", "odd", "--out", &pack]);
    let lowest_cosine: f64 = python(&["compare", &model(name), &pack])
        .trim()
        .parse()
        .unwrap();
    assert!(lowest_cosine > 0.9999, "{name}: {lowest_cosine}");
}

#[test]
fn static_vectors_are_those_of_model2vec() {
    for name in ["static", "half", "bytes", "mapped"] {
        assert_agrees_with_python(&with_model(name), name);
    }
}

#[test]
fn a_running_daemon_changes_over_to_a_model_and_back() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        "--- A physician heals.\none = 1\n\n--- An automobile drives.\ntwo = 2\n",
    );
    let mut client = fixture.mcp();
    let pid = fixture.daemon_pid();
    let mut ask = || {
        let found = search(&mut client, "sno", "car");
        (
            found["mode"].as_str().unwrap().to_owned(),
            found["hits"][0]["line"].as_u64(),
        )
    };
    assert_eq!(ask(), ("lexical".into(), None));
    for name in ["half", "static"] {
        sno(&fixture, &["rag", "install", "--model", &model(name)]);
        assert_eq!(ask(), ("hybrid".into(), Some(4)));
    }
    assert_eq!(names_in(fixture.home().join("models/embed")).len(), 2);
    sno(&fixture, &["rag", "remove"]);
    assert_eq!(ask(), ("lexical".into(), None));
    assert_eq!(fixture.daemon_pid(), pid);
    assert!(names_in(fixture.home().join("models/embed")).is_empty());
}

/// One test, because installing it embeds all the built-in knowledge.
#[test]
fn minilm_comes_from_the_hub_and_searches_by_meaning() {
    let fixture = Fixture::new();
    let mut install = fixture.command("sno");
    let for_the_network = |name: &str| {
        name.starts_with("HF_")
            || name.starts_with("SSL_")
            || name.to_lowercase().ends_with("_proxy")
    };
    install.envs(std::env::vars().filter(|(name, _)| for_the_network(name)));
    succeed(install.args(["rag", "install", "--model", "Xenova/all-MiniLM-L6-v2"]));
    assert_eq!(status(&fixture)["model"]["dimensions"], 384);
    assert_agrees_with_python(&fixture, "minilm");
    crate::quality::assert_recall(&fixture, "MiniLM");

    let filler: String = (0..100)
        .map(|number| format!("item{number} = {number}\n"))
        .collect();
    fixture.write("filler.sno", filler);
    fixture.write(
        "a.sno",
        "--- Works out what a parcel costs to send.\nrate kilos = kilos * 3\n",
    );
    let mut client = fixture.mcp();
    let found = eventually("the backlog of chunks to be embedded", || {
        let found = search(&mut client, "sno", "shipping price");
        assert_eq!(
            found["mode"] == "lexical",
            found["notes"].is_array(),
            "{found}"
        );
        (found["mode"] == "hybrid").then_some(found)
    });
    assert_eq!(sources(&found)[0], "a.sno");
}

#[test]
fn what_is_no_model_is_refused_and_the_old_one_stays() {
    let fixture = with_model("half");
    let install = |folder: &str| {
        refusal(
            fixture
                .command("sno")
                .args(["rag", "install", "--model", folder]),
        )
    };
    assert_eq!(install("./nowhere"), "not_found");
    let copy = |name: &str| {
        fixture.write(
            format!("m/{name}"),
            fs::read(model(&format!("half/{name}"))).unwrap(),
        )
    };
    copy("config.json");
    copy("tokenizer.json");
    assert_eq!(install("m"), "not_found");
    fixture.write(
        "m/model.safetensors",
        "version https://git-lfs.github.com/spec/v1",
    );
    assert_eq!(install("m"), "bad_model");
    fixture.write("m/config.json", r#"{"model_type": "bert"}"#);
    fixture.write("m/model.onnx", "no graph");
    assert_eq!(install("m"), "bad_model");
    assert_eq!(status(&fixture)["model"]["name"], "half");
}
