//! Measures how well a back end writes rules: how far each reply gets, and whether the rule then
//! behaves like a reference.
//!
//! It opens no file, and does not know where its cases come from. Its callers need a thread with a
//! stack of [`sno_syntax::STACK_BYTES`].

mod behaviour;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use sno_author::{Backend, Pair, Pipeline, Stage, Task};
use sno_rules::Board;
use sno_syntax::Report;

pub use behaviour::difference;

/// Freely worded prompts that no template made, with model-labelled rules.
pub fn free_prompts() -> Vec<Pair> {
    let pair = |block: &str| {
        let (prompt, code) = block.strip_prefix("--- ")?.split_once('\n')?;
        Some(Pair {
            prompt: prompt.to_owned(),
            code: format!("{}\n", code.trim_end()),
            vertical: String::new(),
        })
    };
    include_str!("../free.sno")
        .split("\n\n")
        .filter_map(pair)
        .collect()
}

/// What became of one prompt.
#[derive(Clone, Debug)]
pub struct Score {
    pub reached: Stage,
    pub attempts: usize,
    /// The last attempt's, after the compiler's fixes.
    pub code: String,
    /// Why it does not behave like the reference.
    pub fault: Option<String>,
}

/// Scores the cases in order, `jobs` at a time, and calls `done` after each. A back end that gives
/// no reply ends the run, since its score would be the network's.
pub fn score_all(
    pipeline: &Pipeline,
    board: Board,
    cases: &[Pair],
    jobs: usize,
    done: &(dyn Fn(&Pair, &Score) + Sync),
) -> Result<Vec<Score>, Box<Report>> {
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<(usize, Score)>, Box<Report>> {
        let mut scores = Vec::new();
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(case) = cases.get(at) else {
                return Ok(scores);
            };

            let score = score(pipeline, board, case)
                .inspect_err(|_| next.store(cases.len(), Ordering::Relaxed))?;
            done(case, &score);
            scores.push((at, score));
        }
    };
    thread::scope(|scope| {
        let start = |_| {
            thread::Builder::new()
                .stack_size(sno_syntax::STACK_BYTES)
                .spawn_scoped(scope, work)
        };
        let helpers: Vec<_> = (1..jobs).map(start).filter_map(Result::ok).collect();
        let mut scores = work()?;
        for helper in helpers {
            scores.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            );
        }
        scores.sort_by_key(|(at, _)| *at);
        Ok(scores.into_iter().map(|(_, score)| score).collect())
    })
}

fn score(pipeline: &Pipeline, board: Board, case: &Pair) -> Result<Score, Box<Report>> {
    let task = Task {
        prompt: &case.prompt,
        vertical: None,
        board,
    };
    let outcome = match pipeline.run(&task) {
        Err(refusal) if matches!(pipeline.backend, Backend::Mock) => {
            let fault = Some(refusal.message);
            return Ok(Score {
                reached: Stage::Nothing,
                attempts: 1,
                code: String::new(),
                fault,
            });
        }
        outcome => outcome?,
    };
    let last = outcome.last();
    let first_error = || last.errors.first().map(|error| error.message.clone());
    Ok(Score {
        reached: last.reached,
        attempts: outcome.attempts.len(),
        code: last.code.clone(),
        fault: match &outcome.rule {
            Some(rule) => difference(pipeline.toolchain, &case.code, &rule.code),
            None => Some(first_error().unwrap_or_default()),
        },
    })
}
