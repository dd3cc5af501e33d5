//! Running a checked program: briefly in the interpreter, and then as machine code.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sno_exec::{Ending, FuelLimit, Job, MachineCode, Note, Stack, Stop, Transcript};
use sno_syntax::{Code, Diagnostic, Report, Span};
use sno_types::DefId;

use crate::explain::{self, ErrorContext};
use crate::output::{Sink, on_a_new_line};
use crate::stack::{Replay, Stacks};
use crate::worker::Request;
use crate::{Artifact, BuildError, Output, Program, Target, Toolchain};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tier {
    /// The interpreter for a moment, and machine code if that is not enough.
    #[default]
    Automatic,
    Interpreter,
    MachineCode,
}

/// How to run a program.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub job: Job,
    pub tier: Tier,
    pub output: Output,
    /// Counts the bytes still allocated at the end, for the compiler's own tests.
    pub check_leaks: bool,
}

impl From<Job> for Run {
    fn from(job: Job) -> Run {
        Run {
            job,
            ..Run::default()
        }
    }
}

/// The caller's view of a long run. `()` never cancels.
pub trait Watch: Sync {
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Who is asking. The workers are shared fairly among these numbers.
    fn client(&self) -> u64 {
        0
    }

    /// Called after each check that is made for the caller, with whether the cache had it.
    fn checked(&self, _was_cached: bool) {}

    /// Called about once a second.
    fn still_running(&self, _elapsed: Duration) {}
}

impl Watch for () {}

impl Watch for std::sync::atomic::AtomicBool {
    fn is_cancelled(&self) -> bool {
        self.load(std::sync::atomic::Ordering::Relaxed)
    }
}

#[derive(Clone, Debug)]
pub struct RunResult {
    /// The shown value, or at least one error.
    pub result: Result<String, Vec<Report>>,
    /// The value is an `Err`. It is shown like any other, but the run has failed.
    pub gave_err: bool,
    /// The program called `exit`, and so the value is empty. Any status but 0 is a failure.
    pub exit_status: Option<u8>,
    /// What was printed before the end, however that came.
    pub printed: String,
    /// What `eprint` wrote.
    pub stderr: String,
    /// False when the program did not compile.
    pub started: bool,
    /// The run ended because nobody reads its streamed output.
    pub output_closed: bool,
    /// Says that the pins were simulated unasked, where the run could not say so itself.
    pub warning: Option<Report>,
    pub leaked_bytes: Option<u64>,
    /// The elements of a `pmap` that were mapped on another core.
    pub helped_elements: u64,
    pub(crate) notes: Vec<Note>,
    pub(crate) choices: Vec<u64>,
}

impl RunResult {
    /// What `sno run` writes to standard output: what was printed, and then the value if there is one.
    pub fn stdout(&self) -> String {
        match &self.result {
            Ok(value) if self.exit_status.is_none() => on_a_new_line(&self.printed, value) + "\n",
            _ => self.printed.clone(),
        }
    }

    /// The error for a caller that has no exit status to tell it that `main` gave an `Err`, or that
    /// the program called `exit` with a failure.
    pub fn err_report(&self) -> Option<Report> {
        if let Some(status @ 1..) = self.exit_status {
            return Some(Report::error(
                Code::MainFailed,
                format!("The program exited with status {status}"),
                "The program ran, and reported a failure of its own. Its `stderr` may say why.",
            ));
        }
        if !self.gave_err {
            return None;
        }
        let value = self.result.as_ref().ok()?;
        Some(crate::bounded(Report::error(
            Code::MainFailed,
            format!("`main` gave {value}"),
            "The program ran, and reported a failure of its own. Mend its cause, or handle the \
             `Err` with `case` or `unwrap_or`.",
        )))
    }

    pub fn not_started(errors: Vec<Report>) -> RunResult {
        RunResult {
            result: Err(errors),
            gave_err: false,
            exit_status: None,
            printed: String::new(),
            stderr: String::new(),
            started: false,
            output_closed: false,
            warning: None,
            leaked_bytes: None,
            helped_elements: 0,
            notes: Vec::new(),
            choices: Vec::new(),
        }
    }
}

/// One run in progress.
struct Runner<'a> {
    toolchain: &'a Toolchain,
    program: &'a Program,
    typed: &'a sno_types::Program,
    entry: DefId,
    run: &'a Run,
    watch: &'a dyn Watch,
    detail: Detail,
    started: Instant,
}

/// How much trouble to take over the stack of a failure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// What the run itself shows.
    AsFound,
    /// The run may be repeated, traced.
    Traced,
}

impl Toolchain {
    /// Runs `main`. A program with errors gives those.
    pub fn run(&self, program: &Program, run: &Run, watch: &dyn Watch) -> RunResult {
        match program.program().map(|typed| typed.main()) {
            Some(Some(main)) => self.run_entry(program, main, run, Detail::Traced, watch),
            Some(None) => {
                RunResult::not_started(vec![program.sources.report(&program.missing_main())])
            }
            None => RunResult::not_started(program.error_reports()),
        }
    }

    pub(crate) fn run_entry(
        &self,
        program: &Program,
        entry: DefId,
        run: &Run,
        detail: Detail,
        watch: &dyn Watch,
    ) -> RunResult {
        let Some(typed) = program.program() else {
            return RunResult::not_started(program.error_reports());
        };
        let runner = Runner {
            toolchain: self,
            program,
            typed,
            entry,
            run,
            watch,
            detail,
            started: Instant::now(),
        };
        explain::guarded(|| runner.run())
            .unwrap_or_else(|error| RunResult::not_started(vec![program.sources.report(&error)]))
    }

    pub(crate) fn run_machine_code(
        &self,
        wasm: &[u8],
        job: Job,
        mut sink: Sink,
        watch: &dyn Watch,
    ) -> Ending {
        let (store, hash) = (&self.machine_code, blake3::hash(wasm));
        let request = Request {
            wasm: wasm.to_vec(),
            stored_code: store.get(hash).map(|code| code.to_vec()),
            job,
        };
        let mut keep = |code| store.put(hash, code);
        match &self.workers {
            Some(pool) => pool.run(request, &mut sink, &mut keep, watch),
            None => request.execute(sink, &mut keep),
        }
    }
}

impl Runner<'_> {
    fn run(&self) -> RunResult {
        let mut sink = Sink::new(self.run.output);
        let mut first_attempt = Transcript::default();
        if let Some(limit) = self.interpreter_limit() {
            let artifact = match self.build(false) {
                Ok(artifact) => artifact,
                Err(error) => return RunResult::not_started(error.into_reports()),
            };
            let (ending, transcript) = sno_exec::interpret(&artifact.bytes, &self.run.job, limit);
            if let Some(ending) = ending {
                let shown = transcript.replay(&mut sink).and(sink.finish());
                return self.outcome(ending, &artifact, shown);
            }
            first_attempt = transcript;
        }
        let artifact = match self.build(true) {
            Ok(artifact) => artifact,
            Err(BuildError::Rejected(errors)) => return RunResult::not_started(errors),
            Err(stopped) => {
                return RunResult {
                    printed: first_attempt.text(),
                    ..RunResult::not_started(stopped.into_reports())
                };
            }
        };
        let job = self.run.job.clone();
        let ending =
            (self.toolchain).run_machine_code(&artifact.bytes, job, sink.clone(), self.watch);
        // The deadline can come before the restart has caught up with the interpreter.
        let furthest = |second: Transcript| match self.run.output {
            Output::Kept if first_attempt.printed.len() > second.printed.len() => first_attempt,
            _ => second,
        };
        self.outcome(ending, &artifact, sink.finish().map(furthest))
    }

    /// `None` skips the interpreter, as for a program that has outrun it before.
    fn interpreter_limit(&self) -> Option<FuelLimit> {
        match self.run.tier {
            Tier::Automatic if self.toolchain.has_built(self.program, self.target(true)) => None,
            Tier::Automatic => Some(FuelLimit::Brief),
            Tier::Interpreter => Some(FuelLimit::Full),
            Tier::MachineCode => None,
        }
    }

    fn target(&self, optimise: bool) -> Target {
        Target::Engine {
            entry: self.entry,
            optimise,
            check_leaks: self.run.check_leaks,
        }
    }

    fn build(&self, optimise: bool) -> Result<Arc<Artifact>, BuildError> {
        let target = self.target(optimise);
        self.toolchain.build(self.program, target, self.watch)
    }

    /// The error of a run that stopped, with the calls that led there.
    fn report(
        &self,
        context: &ErrorContext,
        stop: Stop,
        samples: &[Stack],
        from: &Artifact,
    ) -> Report {
        let replay = Replay {
            toolchain: self.toolchain,
            program: self.program,
            entry: self.entry,
            job: &self.run.job,
            watch: self.watch,
            elapsed: self.started.elapsed(),
        };
        let replay = (self.detail == Detail::Traced).then_some(&replay);
        let trace = Stacks::find(context, self.typed, &stop, samples, from, replay);
        let error = context.explain_at(stop, trace.innermost);
        let mut report = self.program.sources.report(&error);
        report.stack = trace.stack;
        report.notes.extend(trace.note);
        report
    }

    /// `transcript` is an error when the output could not be delivered.
    fn outcome(
        &self,
        ending: Ending,
        from: &Artifact,
        transcript: io::Result<Transcript>,
    ) -> RunResult {
        let context = ErrorContext {
            checked: self.program,
            job: &self.run.job,
            entry: self.typed.def(self.entry).span,
            artifact: Some(from),
        };
        let (result, exit_status) = match ending.result {
            Err(Stop::Exited(status)) => (Ok(String::new()), Some(status)),
            result => (result, None),
        };
        let result = match transcript {
            Ok(_) => result,
            Err(_) => result.and(Err(Stop::OutputClosed)),
        };
        let is_closed = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
        let output_closed =
            result == Err(Stop::OutputClosed) && transcript.as_ref().is_err_and(is_closed);
        let transcript = transcript.unwrap_or_default();
        let warning = ending.lacked_pins.then(|| simulated_pins(context.entry));
        RunResult {
            warning: warning.map(|warning| self.program.sources.report(&warning)),
            output_closed,
            gave_err: ending.gave_err && result.is_ok(),
            result: result.map_err(|stop| vec![self.report(&context, stop, &ending.stacks, from)]),
            exit_status,
            printed: transcript.text(),
            stderr: String::from_utf8_lossy(&transcript.standard_error).into_owned(),
            started: true,
            leaked_bytes: ending.leaked_bytes,
            helped_elements: ending.helped_elements,
            notes: transcript.notes,
            choices: ending.choices,
        }
    }
}

fn simulated_pins(entry: Span) -> Diagnostic {
    Diagnostic::warning(
        sno_syntax::Code::IoError,
        entry,
        "There is no GPIO chip here, so the pins were simulated",
        "No real pin was read or driven. Set SNO_GPIO to a chip, or to `sim` if that is meant.",
    )
}

impl Request {
    /// Loads or compiles the machine code, and runs it in this process. `keep` is given new code.
    pub(crate) fn execute(
        &self,
        console: impl sno_exec::Console + Send + 'static,
        keep: &mut dyn FnMut(Vec<u8>),
    ) -> Ending {
        let limits = &self.job.limits;
        #[allow(unsafe_code)]
        // SAFETY: stored code comes from the code store, which gives back only what `keep` was
        // given below, by this same executable, and checks it against a checksum.
        let load = |code: &Vec<u8>| unsafe { MachineCode::from_bytes(code, limits) }.ok();
        let compile = || {
            let code = MachineCode::compile(&self.wasm, limits)?;
            keep(code.to_bytes()?);
            Ok::<_, Stop>(code)
        };
        let stored = self.stored_code.as_ref().and_then(load);
        match stored.map_or_else(compile, Ok) {
            Ok(code) => code.run(&self.job, console),
            Err(stop) => stop.into(),
        }
    }
}
