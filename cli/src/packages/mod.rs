//! Commands that manage packages and projects.

mod change;
mod show;

use std::path::PathBuf;
use std::process::ExitCode;

use sno_config::Settings;
use sno_packages::{Error, Project, ProjectKind, Registry, Result, Store};
use sno_syntax::Code;

use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a project
    Init {
        /// The project's folder, which is made if need be
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Start a package that others import, in place of a program
        #[arg(long)]
        lib: bool,
    },
    /// Install, find and publish packages
    #[command(subcommand)]
    Pkg(PackageCommand),
}

#[derive(clap::Subcommand)]
pub enum PackageCommand {
    /// Install packages, and record them in the project's sno.toml
    #[command(alias = "install")]
    Add {
        /// NAME[@VERSION], a folder, an archive or its URL. With none, what the project asks for
        #[arg(value_name = "PACKAGE")]
        sources: Vec<String>,
        /// Use the package in this folder where it lies, so that edits to it count at once
        #[arg(long, value_name = "DIR", conflicts_with_all = ["sources", "sha256", "force"])]
        path: Option<PathBuf>,
        /// The checksum that the archive must have
        #[arg(long, value_name = "HEX", requires = "sources")]
        sha256: Option<String>,
        /// Replace an installed version that has other contents
        #[arg(long)]
        force: bool,
    },
    /// List the installed packages, and the folders that the project depends on
    List,
    /// Uninstall a package, and take it out of the project's sno.toml
    Remove {
        /// NAME for every version, or NAME@VERSION
        package: String,
        /// Remove it even if another package depends on it
        #[arg(long)]
        force: bool,
    },
    /// Search the installed and bundled packages, and the registry
    Search {
        /// A name, keyword, function or task. With none, every package is listed
        words: Vec<String>,
    },
    /// Check a package, and write its archive and checksum
    Pack {
        /// The package's folder
        #[arg(default_value = ".")]
        folder: PathBuf,
        /// Where to write them
        #[arg(long, short, value_name = "DIR", default_value = ".")]
        out: PathBuf,
        /// Publish to the registry in this folder, which is made if need be
        #[arg(long, value_name = "DIR", conflicts_with = "out")]
        registry: Option<PathBuf>,
    },
}

/// What the package commands work on.
struct Context {
    store: Store,
    registry: Option<Registry>,
    /// The project that the working directory lies in.
    project: Option<Project>,
}

pub fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Init { folder, lib: true } => change::init(&folder, ProjectKind::Package),
        Command::Init { folder, .. } => change::init(&folder, ProjectKind::Program),
        Command::Pkg(command) => match output::settings() {
            Ok(settings) => dispatch(command, &Context::new(&settings)),
            Err(status) => return status,
        },
    };
    outcome.map_or_else(report, |()| ExitCode::SUCCESS)
}

fn dispatch(command: PackageCommand, context: &Context) -> Result<()> {
    // Packing has its own warnings, for the manifest that it packs.
    if let Some(project) = &context.project
        && !matches!(command, PackageCommand::Pack { .. })
    {
        project.warnings().iter().for_each(|warning| warn(warning));
    }
    match command {
        PackageCommand::Add {
            path: Some(folder), ..
        } => change::add_folder(context, &folder),
        PackageCommand::Add { sources, .. } if sources.is_empty() => change::add_missing(context),
        PackageCommand::Add {
            sources,
            sha256,
            force,
            ..
        } => change::add(context, &sources, sha256.as_deref(), force),
        PackageCommand::List => show::list(context),
        PackageCommand::Remove { package, force } => change::remove(context, &package, force),
        PackageCommand::Search { words } => show::search(context, &words.join(" ")),
        PackageCommand::Pack {
            folder,
            out,
            registry,
        } => change::pack(context, &folder, &out, registry.as_deref()),
    }
}

impl Context {
    fn new(settings: &Settings) -> Self {
        let folder = std::env::current_dir().ok();
        Self {
            store: Store::new(settings.home.path()),
            registry: settings.packages.registry.as_deref().map(Registry::new),
            project: folder.and_then(|folder| Project::find(&folder, None)),
        }
    }
}

fn report(error: Error) -> ExitCode {
    for (file, cause) in &error.causes {
        output::print_report(cause, file, None);
    }
    match error.code {
        Code::BadArgument | Code::BadPackageName | Code::BadVersion => {
            output::wrong_call(error.code, error.message, error.hint)
        }
        _ => output::fail(error.code, error.message, error.hint),
    }
}

fn warn(message: &str) {
    let hint = "This does not stop the command.";
    let mut report = sno_syntax::Report::error(Code::PackageWarning, message, hint);
    report.severity = sno_syntax::Severity::Warning;
    output::print_report(&report, "", None);
}
