//! `sno inspect` and `sno rename`: what the tools `inspect_symbol` and `rename_symbol` give.

mod root;

use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use sno_ide::{DEFAULT_REFERENCES, Explorer, Paths, Project, Query, Turn};
use sno_syntax::{Code, Error, Report};
use sno_toolchain::{Root, Subject, Toolchain, path_report};

use crate::language::Status;
use crate::output::{self, ErrorFormat, WRONG_CALL};
use crate::{rag, source};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a name's definition, type, contract, doc and references
    Inspect(InspectArgs),
    /// Rename a name in every file of the project, and show the diff
    Rename(RenameArgs),
}

#[derive(clap::Args)]
struct Symbol {
    /// A name such as `area` or `Shapes.area`, or a place: FILE:LINE:COL
    #[arg(value_name = "SYMBOL")]
    name: String,
    /// The file whose name is meant, or FILE:LINE
    #[arg(long)]
    file: Option<String>,
    /// The project [default: the nearest folder with sno.toml, or the repository, or else the
    /// working directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct InspectArgs {
    #[command(flatten)]
    symbol: Symbol,
    /// How many references to give
    #[arg(long, default_value_t = DEFAULT_REFERENCES, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    limit: usize,
    /// How many references to pass over first
    #[arg(long, default_value_t = 0)]
    offset: usize,
}

#[derive(clap::Args)]
pub struct RenameArgs {
    #[command(flatten)]
    symbol: Symbol,
    new_name: String,
    /// Write all the files, or none
    #[arg(long)]
    apply: bool,
}

pub fn run(command: Command) -> ExitCode {
    let status = match command {
        Command::Inspect(args) => inspect(&args),
        Command::Rename(args) => rename(&args),
    };
    status.err().unwrap_or(ExitCode::SUCCESS)
}

fn inspect(args: &InspectArgs) -> Status {
    let (query, root) = args.symbol.resolve().map_err(refuse)?;
    let paths = FromHere::new();
    let mut explorer = explorer(root.as_deref(), &paths)?;
    let inspection = explorer.inspect(&query, args.limit, args.offset);
    let inspection = inspection.map_err(|report| refuse(*report))?;
    if args.symbol.json {
        println!("{}", serde_json::json!(inspection));
    } else {
        print!("{}", source::for_terminal(&inspection.to_string()));
    }
    Ok(())
}

fn rename(args: &RenameArgs) -> Status {
    let (query, root) = args.symbol.resolve().map_err(refuse)?;
    let root = root.ok_or_else(rag::no_project).map_err(refuse)?;
    let mut _turn = None;
    if args.apply {
        _turn = Some(Turn::take([root.as_path()]));
    }
    let paths = FromHere::new();
    let mut explorer = explorer(Some(&root), &paths)?;
    let rename = explorer.rename(&query, &args.new_name);
    let rename = rename.map_err(|report| refuse(*report))?;
    if args.apply {
        rename.apply().map_err(|error| refuse(Error::from(error)))?;
    }
    let renamed = explorer.renamed(&rename, args.apply, usize::MAX, 0);
    if args.symbol.json {
        println!("{}", serde_json::json!(renamed));
        return Ok(());
    }
    for file in &rename.files {
        let name = explorer.file_name(&file.document);
        source::print_diff(&name, file.document.text(), &file.text);
    }
    if output::error_format() == ErrorFormat::Human {
        eprintln!(
            "{}\nThe project is {}.",
            renamed.summary("--apply"),
            root.display()
        );
    }
    Ok(())
}

impl Symbol {
    fn resolve(&self) -> Result<(Query, Option<PathBuf>), Error> {
        let query = Query::new(Some(&self.name), self.file.as_deref(), None, None)?;
        let root = root::choose(self.root.as_deref(), query.file().map(Path::new))?;
        Ok((query, root))
    }
}

fn explorer<'a>(root: Option<&Path>, paths: &'a FromHere) -> Result<Explorer<'a>, ExitCode> {
    let toolchain = Toolchain::in_process(&output::settings()?);
    let copy = |root| Project::unconfined(&toolchain, Root::from_resolved(root)).copy();
    Ok(Explorer::new(
        &toolchain,
        Vec::from_iter(root.map(copy)),
        paths,
    ))
}

/// Status 2 for a call that names nothing, and 1 for a rename that cannot be made.
fn refuse(error: impl Into<Report>) -> ExitCode {
    let report = error.into();
    output::print_report(&report, "", None);
    match report.code {
        Code::RenameClash | Code::RenameIncomplete | Code::NotRenamable | Code::IoError => {
            ExitCode::FAILURE
        }
        _ => WRONG_CALL.into(),
    }
}

/// Paths that start in the working directory.
struct FromHere(PathBuf);

impl FromHere {
    fn new() -> FromHere {
        FromHere(Path::new(".").canonicalize().unwrap_or_default())
    }
}

impl Paths for FromHere {
    fn real(&self, given: &str) -> Result<PathBuf, Box<Report>> {
        match Subject::read(&Root::whole_machine(), self.0.join(given)) {
            Ok(file) => Ok(file.path.unwrap_or_default()),
            Err(error) if error.code() == Code::NotFound => {
                let message = format!("There is no file {given}");
                Err(Report::error(Code::NotFound, message, "Give the path of a .sno file.").into())
            }
            Err(error) => Err(path_report(&error).into()),
        }
    }

    fn shown(&self, real: &Path) -> Option<String> {
        let shared = root::common_folder(&self.0, real);
        let up = self
            .0
            .strip_prefix(shared)
            .ok()?
            .iter()
            .map(|_| Component::ParentDir);
        let path: PathBuf = up
            .chain(real.strip_prefix(shared).ok()?.components())
            .collect();
        Some(path.display().to_string())
    }
}
