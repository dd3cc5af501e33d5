//! Progress on standard error: a bar on a terminal, and elsewhere a line for each stage.

use std::cell::RefCell;
use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sno_rag::Observer;

const BYTES: &str = "{msg} {wide_bar} {bytes}/{total_bytes} {eta}";
const COUNT: &str = "{msg} {wide_bar} {pos}/{len} {eta}";

#[derive(Default)]
pub struct Progress {
    /// Whether to say nothing where there is no terminal.
    is_quiet: bool,
    bar: RefCell<Option<ProgressBar>>,
}

impl Progress {
    pub fn on_terminal_only() -> Progress {
        Progress {
            is_quiet: true,
            bar: RefCell::default(),
        }
    }

    /// Takes the bar away, so that something else can be printed.
    pub fn clear(&self) {
        self.bar.take();
    }
}

impl Observer for Progress {
    fn progress(&self, what: &str, done: u64, total: u64) {
        let mut shown = self.bar.borrow_mut();
        shown.take_if(|bar| bar.message() != what);
        let bar = shown.get_or_insert_with(|| {
            if !self.is_quiet && !io::stderr().is_terminal() {
                eprintln!("{what}");
            }
            let template = if what.starts_with("Fetching") {
                BYTES
            } else {
                COUNT
            };
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(total)
                .with_style(style)
                .with_message(what.to_owned())
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(done);
    }
}
