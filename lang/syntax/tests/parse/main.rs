//! The parser, tried on small texts, on every program in the project, and on damaged ones.

mod errors;
mod grammar;
mod robustness;
mod shape;
mod source;

use sno_syntax::{FileId, Origin, Report, STACK_BYTES, SourceFile};

fn file(text: &str) -> SourceFile {
    SourceFile::new(FileId(0), Origin::User, text)
}

fn reports(source: &SourceFile) -> Vec<Report> {
    sno_syntax::parse_file(source)
        .diagnostics
        .iter()
        .map(|error| Report::new(error, source))
        .collect()
}

fn on_compiler_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(test);
    thread
        .expect("the thread starts")
        .join()
        .expect("the test passes");
}
