//! `sno repl`

mod assistant;
mod definitions;
mod reader;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sno_platform::signals;
use sno_syntax::{Code, FileId, Location, Origin, Report, SourceFile, StackFrame};
use sno_toolchain::{Access, Job, Limits, Mode, Output, Program, Reach, Run, Subject, Toolchain};

use super::{Status, print_reports};
use crate::input::read_subject;
use crate::output;
use assistant::Assistant;
use definitions::Definitions;
use reader::Reader;

const HELP: &str = "\
Type an expression to evaluate it, or a definition to keep it.
An unfinished line continues on the next, and an empty line ends it.
Tab completes a name, and a second Tab lists the choices.
  :type EXPR   show a type
  :doc NAME    show a name's type, contract and doc
  :load FILE   use a file's definitions, as they are at each use
  :list        show the definitions so far
  :reset       forget them
  :{ and :}    enclose several lines
  :quit        leave, as Ctrl-D does. Ctrl-C stops a running program";

/// What `:type` calls its expression, to learn the type that a definition of it would have.
const ASKED: &str = "the_expression_of_type";

#[derive(clap::Args)]
pub struct Args {
    /// Files to load first
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

struct Session {
    toolchain: Rc<Toolchain>,
    definitions: Definitions,
    /// The file last loaded, whose `main` an import does not bring in.
    loaded: Option<PathBuf>,
    interrupted: Arc<AtomicBool>,
}

pub fn run(args: Args) -> Status {
    let settings = output::settings()?;
    let cannot_start = |error: &dyn std::error::Error| {
        let message = format!("Cannot set up the terminal: {error}");
        output::fail(Code::IoError, message, "Use `sno eval` instead.")
    };
    let mut reader = Reader::new(&settings.home).map_err(|error| cannot_start(&error))?;
    let mut session = Session {
        toolchain: Rc::new(Toolchain::new(&settings)),
        definitions: Definitions::default(),
        loaded: None,
        interrupted: Arc::default(),
    };
    if reader.is_interactive() {
        signals::flag_interrupt(&session.interrupted).map_err(|error| cannot_start(&error))?;
        println!("sno {}. Type :help for help.", env!("CARGO_PKG_VERSION"));
    }
    args.files.iter().for_each(|file| session.load(file));
    while let Some(input) = reader.next_input(session.assistant()) {
        let trimmed = input.trim();
        let (word, rest) = trimmed
            .split_once(char::is_whitespace)
            .unwrap_or((trimmed, ""));
        match (word, rest.trim()) {
            (":quit" | ":q" | ":exit", _) => break,
            (":help" | ":h" | ":?", _) => println!("{HELP}"),
            (":type" | ":t", code) if !code.is_empty() => session.show_type(code),
            (":doc" | ":d", name) if !name.is_empty() => session.show_doc(name),
            (":load" | ":l", path) if !path.is_empty() => {
                session.load(Path::new(path.trim_matches('"')));
            }
            (":list", _) => print!("{}", session.definitions.text()),
            (":reset", _) => (session.definitions, session.loaded) = Default::default(),
            _ if word.len() > 1 && word.starts_with(':') => {
                let message = format!("`{trimmed}` is not a whole command");
                output::fail(
                    Code::BadArgument,
                    message,
                    "Type :help to see the commands.",
                );
            }
            _ => session.enter(&input),
        }
    }
    Ok(())
}

impl Session {
    fn enter(&mut self, input: &str) {
        match self.definitions.with(input) {
            Some(extended) => self.define(extended),
            None if input.trim() == "main" => self.run_main(),
            None => {
                let before = self.definitions.text_without_main();
                let program = self.check(&before, input, Mode::Snippet);
                self.evaluate(&program, &before);
            }
        }
    }

    /// Keeps the new definitions only if everything still checks.
    fn define(&mut self, extended: Definitions) {
        let (before, input) = extended.split_last();
        let program = self.check(&before, input, Mode::Program);
        if !program.is_valid() {
            return show_reports(&program, &before, program.error_reports());
        }
        self.definitions = extended;
        let names = program.names.iter();
        for new in names.filter(|name| name.span.start as usize >= before.len()) {
            println!("{} : {}", new.name, new.ty);
            // Only the warning about missing equations points at a function's name.
            if program
                .warnings()
                .any(|warning| warning.span == Some(new.span))
            {
                self.definitions.leave_open();
            }
        }
    }

    fn show_type(&self, code: &str) {
        // A name's own type is general, where as `main` it would be settled by defaults.
        let named = self.check(&self.definitions.text(), "", Mode::Program);
        let mut library = sno_types::library_names().iter();
        let in_library = library.find(|known| known.name == code && self.loaded.is_none());
        if let Some(ty) = named
            .type_of(code)
            .or(in_library.map(|known| &known.ty[..]))
        {
            return println!("{code} : {ty}");
        }
        let before = self.definitions.text_without_main();
        let as_definition = self.check(&before, &format!("{ASKED} = {code}"), Mode::Program);
        if let Some(ty) = as_definition.type_of(ASKED)
            && as_definition.is_valid()
        {
            return println!("{code} : {ty}");
        }
        let program = self.check(&before, code, Mode::Snippet);
        match program.type_of("main").filter(|_| program.is_valid()) {
            Some(ty) => println!("{code} : {ty}"),
            None => show_reports(&program, &before, program.error_reports()),
        }
    }

    fn assistant(&self) -> Assistant {
        Assistant::new(&self.toolchain, &self.definitions)
    }

    fn show_doc(&self, name: &str) {
        let docs = self.assistant().docs(name);
        if docs.is_empty() {
            let message = format!("Nothing in scope is called `{name}`");
            let hint =
                "`:doc` takes one name, such as `map`, `Maybe` or `Module.name`. Tab completes it.";
            output::fail(Code::UnboundVariable, message, hint);
        } else {
            println!("{}", docs.join("\n\n"));
        }
    }

    fn load(&mut self, path: &Path) {
        let Some(program) = self.check_file(path) else {
            return;
        };
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        self.definitions.import(&real);
        self.loaded = Some(real);
        let names = program.names.iter();
        names.for_each(|new| println!("{} : {}", new.name, new.ty));
    }

    fn check_file(&self, path: &Path) -> Option<Program> {
        let subject = read_subject(path).ok()?;
        let program = (self.toolchain).check(&subject, Mode::Program, &Reach::Anywhere);
        print_reports(
            &program,
            &path.display().to_string(),
            &program.error_reports(),
        );
        program.is_valid().then_some(program)
    }

    fn run_main(&self) {
        let own = self.check(&self.definitions.text(), "", Mode::Program);
        let program = match &self.loaded {
            Some(file) if own.type_of("main").is_none() => self.check_file(file),
            _ => Some(own),
        };
        program
            .iter()
            .for_each(|program| self.evaluate(program, ""));
    }

    fn check(&self, before: &str, input: &str, mode: Mode) -> Program {
        let subject = Subject::text(format!("{before}{input}"));
        self.toolchain.check(&subject, mode, &Reach::Anywhere)
    }

    fn evaluate(&self, program: &Program, before: &str) {
        let run = Run {
            job: Job {
                limits: Limits::WIDEST,
                access: Access::Full,
                ..Job::default()
            },
            output: Output::Streamed,
            ..Run::default()
        };
        self.interrupted.store(false, Ordering::Relaxed);
        let outcome = self.toolchain.run(program, &run, &*self.interrupted);
        print!("{}", sno_toolchain::end_of_streamed_line());
        if let Some(status) = outcome.exit_status {
            return println!("Exited with status {status}. `:quit` ends the session.");
        }
        match outcome.result {
            Ok(value) => println!("{value} : {}", program.type_of("main").unwrap_or("_")),
            Err(_) if self.interrupted.load(Ordering::Relaxed) => println!("\nInterrupted."),
            Err(errors) => show_reports(program, before, errors),
        }
    }
}

/// Counts the lines of an error in the latest input from that input's own start.
fn show_reports(program: &Program, before: &str, reports: Vec<Report>) {
    let earlier_lines = before.lines().count() as u32;
    let input = program.sources.entry().text().get(before.len()..);
    let input = SourceFile::new(FileId(0), Origin::User, input.unwrap_or_default());
    for mut report in reports {
        for frame in &mut report.stack {
            if frame.file == StackFrame::TEXT_FILE && frame.line > earlier_lines {
                frame.line -= earlier_lines;
            } else if frame.file == StackFrame::TEXT_FILE {
                frame.file = "<definitions>".to_owned();
            }
        }
        let is_in_input = |span: Location| span.line > earlier_lines;
        if report.source_origin != Origin::User || !report.span.is_some_and(is_in_input) {
            print_reports(program, "<definitions>", &[report]);
            continue;
        }
        report.fixes.retain(|fix| is_in_input(fix.span));
        let fixes = report.fixes.iter_mut().map(|fix| &mut fix.span);
        for span in fixes.chain(&mut report.span) {
            span.line -= earlier_lines;
            span.end_line -= earlier_lines;
        }
        output::print_report(&report, "<input>", Some(&input));
    }
}
