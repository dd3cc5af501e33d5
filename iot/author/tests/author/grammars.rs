use std::fs;
use std::path::Path;

use sno_author::grammar::{self, Grammar};
use sno_config::LlmTask;
use sno_llm::{Client, Request, Role};
use sno_syntax::FileId;
use sno_tests::LlamaServer;

use crate::{local, with_stack};

fn load(name: &str) -> Grammar {
    Grammar::parse(grammar::named(name).unwrap()).unwrap()
}

/// Fails with the shortest few of `problems`.
#[track_caller]
fn assert_none(mut problems: Vec<String>) {
    problems.sort_by_key(String::len);
    let shortest = problems[..problems.len().min(25)].join("\n\n");
    assert!(
        problems.is_empty(),
        "{} in all:\n{shortest}",
        problems.len()
    );
}

fn mismatch(grammar: &Grammar, text: &str) -> Option<String> {
    let fitting: String = text.chars().take(grammar.mismatch(text)?).collect();
    let line = text.lines().nth(fitting.matches('\n').count());
    Some(format!(
        "{}\n{}^",
        line.unwrap_or_default(),
        fitting.rsplit('\n').next()?
    ))
}

fn assert_sentences_parse(name: &str, marks: &[&str]) {
    let grammar = load(name);
    let sentences: Vec<_> = (0..1500)
        .map(|seed| grammar.sample(seed, 5 + seed as usize % 14))
        .collect();
    let problem = |text: &String| {
        let mut errors = sno_syntax::parse(FileId(0), text).diagnostics.into_iter();
        // No context-free grammar can keep two drawn names apart.
        let error = errors.find(|error| !error.message.ends_with("has a second signature"))?;
        let at = error.span.map_or(0, |span| span.range().start);
        Some(format!(
            "{}⟦{}⟧{:.60}",
            &text[text.floor_char_boundary(at.saturating_sub(150))..at],
            error.message,
            &text[at..]
        ))
    };
    with_stack(|| {
        assert_none(sentences.iter().filter_map(problem).collect());
        assert_none(
            sentences
                .iter()
                .take(40)
                .filter_map(|text| mismatch(&grammar, text))
                .collect(),
        );
    });
    for mark in marks {
        assert!(
            sentences.iter().any(|text| text.contains(mark)),
            "no sentence has {mark:?}"
        );
    }
}

#[test]
fn sentences_of_the_rule_grammar_parse() {
    assert_sentences_parse(
        "rules",
        &[
            "requires", "ensures", "\n  : ", " && ", " | ", " % ", " when ", " : Int)", "export (",
        ],
    );
}

#[test]
fn sentences_of_the_full_grammar_parse() {
    let marks = [
        "case ",
        "scope {",
        "impl ",
        "${",
        " <- ",
        "{...",
        "derive",
        "\n        ",
        " prop ",
        "export (",
        "\"\"\"",
    ];
    assert_sentences_parse("full", &marks);
}

#[test]
fn both_accept_the_thirty_examples() {
    let sources = sno_rules::examples()
        .iter()
        .flat_map(|e| [e.source, e.code().trim_end()]);
    assert_eq!(sources.clone().count(), 60);
    for grammar in ["rules", "full"].map(load) {
        assert_none(with_stack(|| {
            sources
                .clone()
                .filter_map(|text| mismatch(&grammar, text))
                .collect()
        }));
    }
}

#[test]
fn the_full_grammar_accepts_the_programs_of_the_corpus() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rag/knowledge/corpus");
    let pages = fs::read_dir(folder)
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()));
    let pages: String = pages.map(Result::unwrap).collect();
    let programs = pages
        .split("```sno\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    assert!(programs.clone().count() >= 200);
    let grammar = load("full");
    let refused: Vec<_> = with_stack(|| {
        programs
            .filter_map(|text| mismatch(&grammar, text))
            .collect()
    });
    // The grammar has one layout, and a few programs break a line elsewhere.
    assert!(refused.len() <= 5, "{}", refused.join("\n\n"));
}

#[test]
fn both_accept_arms_tuples_and_annotations() {
    let rule = "export (rule_a)\n\nrule_a : Int -> Bool\nrule_a n =\n  (a, b, c) = (n, 1, (2 : Int))\n  \
                case a of\n    1 | 3 -> true\n    m when m > b + c -> true\n    _ -> false\n";
    let nine = rule.replace("(a, b, c)", "(a, b, c, d, e, f, g, h, i)");
    for grammar in ["rules", "full"].map(load) {
        assert_eq!(mismatch(&grammar, rule), None);
        assert!(!grammar.accepts(&nine));
    }
}

#[test]
fn the_full_grammar_accepts_formats_and_raw_strings() {
    let grammar = load("full");
    for value in [
        r#""${x:.2f} ${n:>8} ${n:04} ${n:x} ${n:,} ${s:*^10} ${r:.1%} ${n:+#010_b}""#,
        "\"\"\"\n  \\d+ \"a\" ${\n  \"\"\"",
        "(from_json t : Result (List {name : String}) String)",
    ] {
        assert_eq!(mismatch(&grammar, &format!("main = {value}\n")), None);
    }
    assert!(!grammar.accepts("main = \"${x:.2d}\"\n"));
}

#[test]
fn other_languages_and_keywords_are_left_out() {
    let rule = |name: &str, body: &str| format!("rule_a : Int -> Bool\nrule_a {name} = {body}\n");
    for grammar in ["rules", "full"].map(load) {
        for body in [
            "if x then true else false:",
            "max(x, 1) > 2",
            "x /= 1",
            "-x ** 2 > 1",
            "? x > 1 -> true",
        ] {
            assert!(!grammar.accepts(&rule("x", body)), "{body}");
        }
        for keyword in
            "mod use import trait impl type test prop when scope spawn derive case".split(' ')
        {
            assert!(!grammar.accepts(&rule(keyword, "true")), "{keyword}");
            for near in [
                &keyword[1..],
                &keyword[..2],
                &format!("{keyword}s"),
                &format!("{keyword}_1"),
            ] {
                assert!(grammar.accepts(&rule(near, "true")), "{near}");
            }
        }
    }
    let documented = sno_rules::examples()[0].source;
    assert!(
        !Grammar::parse(&grammar::for_writing())
            .unwrap()
            .accepts(documented)
    );
}

/// llama.cpp answers as if there were no grammar when it cannot read one.
#[test]
fn llama_cpp_loads_our_grammars() {
    let server = LlamaServer::start();
    let mut settings = local(&server.url);
    settings.max_tokens = Some(12);
    let client = Client::new(&settings, LlmTask::Rule).unwrap();
    let ask = |grammar: Option<&str>| {
        let request = Request {
            messages: &[Role::User.says("What is the capital of France?")],
            grammar,
            ..Request::default()
        };
        client.complete(&request, &|| false).map(|reply| reply.text)
    };
    let is_start_of = |gbnf: &str, text: &str| {
        // The matcher counts only whole literals, of which the last may be cut.
        let fitting = Grammar::parse(gbnf).unwrap().mismatch(text);
        fitting.is_none_or(|fitting| fitting + 3 >= text.chars().count())
    };
    let free = ask(None).unwrap();
    for gbnf in [grammar::RULES, grammar::FULL, &grammar::for_writing()] {
        let bound = ask(Some(gbnf)).unwrap();
        assert!(is_start_of(gbnf, &bound) && bound != free, "{bound}");
    }
    let complaint = "failed to parse grammar";
    assert!(!server.log().to_lowercase().contains(complaint));
    let malformed = ask(Some(&grammar::RULES.replace("::= rule ", "::= (rule ")));
    assert!(!malformed.is_ok_and(|text| is_start_of(grammar::RULES, &text)));
    sno_tests::eventually("the server logs the malformed grammar", || {
        server
            .log()
            .to_lowercase()
            .contains(complaint)
            .then_some(())
    });
}

#[test]
fn the_full_grammar_accepts_qualified_types_and_patterns() {
    let program = "f : A.Box A.Shape -> Int\nf (A.Box A.Dot) = g (A.Dot : A.Shape)\n";
    assert_eq!(mismatch(&load("full"), program), None);
}
