//! `sno watch`

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use sno_files::Watch;
use sno_syntax::Code;
use sno_toolchain::{Reach, Toolchain};

use super::{Status, test};
use crate::output::{self, ErrorFormat};

/// Editors save in several steps, so the files are read only after this long without an event.
const QUIET: Duration = Duration::from_millis(50);
/// Events can be missed, as on a network drive or in a new folder, so the files are also polled.
const POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The command to repeat
    command: Repeated,
    /// A source file, or for `test` also a folder
    file: PathBuf,
    /// Further arguments of the command
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    rest: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Repeated {
    Run,
    Jit,
    Check,
    Test,
}

/// The text of every file that the command reads, by real path.
type Snapshot = BTreeMap<PathBuf, String>;

pub fn run(args: &Args) -> Status {
    test::find_files(&args.file)?;
    let toolchain = Toolchain::in_process(&output::settings()?);
    watch(args, &toolchain).map_err(|error| -> ExitCode {
        let message = format!("Cannot watch {}: {error}", args.file.display());
        output::fail(Code::IoError, message, "Run the command without `watch`.")
    })
}

fn watch(args: &Args, toolchain: &Toolchain) -> io::Result<()> {
    let stopped = Arc::new(AtomicBool::new(false));
    sno_platform::signals::flag_stop_or_hang_up(&stopped)?;
    // Without one, polling alone finds the changes.
    let mut watch = Watch::new(&args.file);
    let mut seen = None;
    let mut running = None;
    loop {
        let now = snapshot(toolchain, &args.file);
        if let Some(watch) = &mut watch {
            // A save often replaces the file, which would end a watch on the file itself.
            let folders = now.keys().filter_map(|file| file.parent());
            let folders = folders.filter(|folder| folder.is_absolute());
            watch.cover(folders.map(Path::to_owned).collect());
        }
        if seen.as_ref() != Some(&now) {
            drop(running.take());
            running = Some(Running::start(args)?);
            seen = Some(now);
        }
        let since = Instant::now();
        let mut saving = false;
        while since.elapsed() < POLL {
            std::thread::sleep(QUIET);
            if stopped.load(Ordering::Relaxed) {
                return Ok(());
            }
            running.take_if(Running::has_ended);
            let events = watch.as_ref().map(Watch::take_events);
            if !events.unwrap_or_default().is_empty() {
                saving = true;
            } else if saving {
                break;
            }
        }
    }
}

fn snapshot(toolchain: &Toolchain, path: &Path) -> Snapshot {
    let mut texts = Snapshot::new();
    let workspace = toolchain.workspace(Reach::Anywhere);
    let files = test::search(path).unwrap_or_default();
    for subject in files.into_iter().filter_map(|file| file.subject.ok()) {
        for (path, file) in workspace.analyse(&subject).sources.files() {
            (texts.entry(path.into())).or_insert_with(|| file.text().to_owned());
        }
    }
    texts
}

/// One run of the command. Dropping it ends the run.
struct Running(Child);

impl Running {
    fn start(args: &Args) -> io::Result<Running> {
        let name = match args.command {
            Repeated::Run => "run",
            Repeated::Jit => "jit",
            Repeated::Check => "check",
            Repeated::Test => "test",
        };
        let mut command = Command::new(std::env::current_exe()?);
        if output::error_format() == ErrorFormat::Json {
            command.args(["--errors", "json"]);
        }
        command.arg(name).arg(&args.file).args(&args.rest);
        announce(&format!("sno {name} {}", args.file.display()));
        command.spawn().map(Running)
    }

    fn has_ended(&mut self) -> bool {
        let status = self.0.try_wait().ok().flatten();
        if let Some(status) = status {
            let word = if status.success() { "done" } else { "failed" };
            announce(&format!("{word}; waiting for changes"));
        }
        status.is_some()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn announce(text: &str) {
    if output::error_format() == ErrorFormat::Human {
        eprintln!("[watch] {text}");
    }
}
