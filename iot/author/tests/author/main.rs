//! The grammars, the mock and the pipeline, with the real compiler, verifier and engines.

mod decisions;
mod grammars;
mod mock;
mod pipeline;

use sno_author::{Authored, Backend, Library, Pipeline, Task};
use sno_config::{Home, Llm, LlmBackend, Settings};
use sno_rules::Board;
use sno_syntax::{Report, STACK_BYTES};
use sno_tests::ScriptedModel;
use sno_toolchain::Toolchain;

fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

fn local(url: &str) -> Llm {
    Llm {
        url: Some(url.to_owned()),
        ..Llm::default()
    }
}

fn task<'a>(prompt: &'a str, board: &str) -> Task<'a> {
    Task {
        prompt,
        vertical: None,
        board: Board::named(board).unwrap(),
    }
}

fn run(llm: &Llm, task: &Task) -> Result<Authored, Box<Report>> {
    with_stack(|| {
        let toolchain = Toolchain::in_process(&Settings::defaults(Home::at("/dev/null")));
        Pipeline::new(&toolchain, &Backend::new(llm)?, &Library::built_in(), llm).run(task)
    })
}

fn by_mock(prompt: &str, board: &str) -> Result<Authored, Box<Report>> {
    let llm = Llm {
        backend: Some(LlmBackend::Mock),
        ..Llm::default()
    };
    run(&llm, &task(prompt, board))
}

/// The outcome when a model answers `prompt` with `code`.
fn answered(prompt: &str, code: &str) -> Authored {
    run(
        &local(&ScriptedModel::start([code]).url),
        &task(prompt, "stm32"),
    )
    .unwrap()
}
