use std::collections::HashSet;
use std::time::Duration;

use sno_author::grammar::{self, Grammar};
use sno_author::{Backend, Library, Pair, Pipeline};
use sno_config::{Llm, LlmBackend};
use sno_dataset::{DEFAULT_COUNT, DEFAULT_SEED, Example, generate};
use sno_eval::{difference, free_prompts, score_all};
use sno_rules::{Board, Runner, Tier};
use sno_toolchain::{Reach, Subject, Toolchain};
use sno_verify::Status;

use crate::{toolchain, with_stack};

struct Examiner {
    toolchain: Toolchain,
    grammar: Grammar,
}

impl Examiner {
    fn new() -> Examiner {
        Examiner {
            toolchain: toolchain(),
            grammar: Grammar::parse(&grammar::for_writing()).unwrap(),
        }
    }

    fn examine(&self, code: &str, examples: &[Example]) {
        assert!(self.grammar.accepts(code), "{code}");
        let checked = sno_rules::check(&self.toolchain, code);
        let device = sno_rules::compile(&self.toolchain, &checked, Tier::Floats)
            .unwrap_or_else(|errors| panic!("{code}{errors:?}"));
        let rule = device.rule(None).unwrap();
        let mut runner = Runner::new(&device, rule).unwrap();
        for example in examples {
            let input = |param: &sno_rules::Param| {
                param
                    .ty
                    .parse(&example.inputs[&param.name].to_string())
                    .unwrap()
            };
            let inputs: Vec<_> = rule.params.iter().map(input).collect();
            let output = runner.call(&inputs).map(|value| value.to_string());
            assert_eq!(
                output.ok(),
                Some(example.output.to_string()),
                "{code}{example:?}"
            );
        }

        let input = sno_verify::Input {
            toolchain: &self.toolchain,
            subject: &Subject::text(code),
            reach: &Reach::NoFiles,
            watch: &(),
            time: Duration::from_secs(600),
        };
        let status = sno_verify::verify(&input).unwrap()[0].status;
        let wanted = if code.contains("Float") {
            Status::Tested
        } else {
            Status::Proved
        };
        assert_eq!(status, wanted, "{code}");
    }
}

/// In two halves, which run side by side.
fn examine_dataset(half: usize) {
    with_stack(|| {
        let examiner = Examiner::new();
        for entry in generate(DEFAULT_SEED, DEFAULT_COUNT)
            .iter()
            .skip(half)
            .step_by(2)
        {
            examiner.examine(&entry.code, &entry.examples);
        }
    });
}

#[test]
fn even_entries_fit_the_grammar_compile_verify_and_give_their_examples() {
    examine_dataset(0);
}

#[test]
fn odd_entries_fit_the_grammar_compile_verify_and_give_their_examples() {
    examine_dataset(1);
}

#[test]
fn the_fifty_free_prompts_have_sound_references() {
    let pairs = free_prompts();
    assert_eq!(
        pairs
            .iter()
            .map(|pair| &pair.prompt)
            .collect::<HashSet<_>>()
            .len(),
        50
    );
    with_stack(|| {
        let examiner = Examiner::new();
        for pair in &pairs {
            examiner.examine(&pair.code, &[]);
            assert_eq!(
                difference(&examiner.toolchain, &pair.code, &pair.code),
                None
            );
        }
    });
}

#[test]
fn a_slip_in_any_operator_of_a_reference_is_noticed() {
    let slips = [
        (" > ", " >= "),
        (" >= ", " > "),
        (" < ", " <= "),
        (" <= ", " < "),
        (" && ", " || "),
        ("min ", "max "),
    ];
    with_stack(|| {
        let toolchain = toolchain();
        for entry in generate(DEFAULT_SEED, 100) {
            // Without contracts, so that only the results can tell.
            let lines = entry.code.lines().filter(|line| !line.starts_with(' '));
            let bare: String = lines.map(|line| format!("{line}\n")).collect();
            assert_eq!(difference(&toolchain, &entry.code, &bare), None, "{bare}");
            for (right, wrong) in slips.into_iter().filter(|(right, _)| bare.contains(right)) {
                let slipped = bare.replacen(right, wrong, 1);
                let found = difference(&toolchain, &entry.code, &slipped);
                assert!(
                    found.is_some_and(|found| found.starts_with("For ")),
                    "{slipped}"
                );
            }
        }
    });
}

#[test]
fn the_mock_is_right_about_each_prompt_or_refuses_it() {
    with_stack(|| {
        let llm = Llm {
            backend: Some(LlmBackend::Mock),
            ..Llm::default()
        };
        let (toolchain, library) = (Examiner::new().toolchain, Library::built_in());
        let backend = Backend::new(&llm).unwrap();
        let pipeline = Pipeline::new(&toolchain, &backend, &library, &llm);
        let mut cases = free_prompts();
        let entries = generate(DEFAULT_SEED, DEFAULT_COUNT / 4);
        cases.extend(entries.into_iter().map(|entry| Pair {
            prompt: entry.prompt,
            code: entry.code,
            vertical: String::new(),
        }));
        let board = Board::named("stm32").unwrap();
        let scores = score_all(&pipeline, board, &cases, 1, &|case, score| {
            let is_refused = score.code.is_empty();
            assert!(
                is_refused || score.fault.is_none(),
                "{}\n{score:?}",
                case.prompt
            );
        });
        let right = scores
            .unwrap()
            .into_iter()
            .filter(|score| score.fault.is_none());
        assert!(right.count() > 25);
    });
}
