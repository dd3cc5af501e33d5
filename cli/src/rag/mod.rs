//! Commands that build and search the retrieval index.

mod index;
mod install;
mod progress;
mod search;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_config::{Environment, Root, Settings};
use sno_rag::{Error, Result};
use sno_syntax::Code;

use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Index a project for search, or make a pack from a folder
    BuildIndex(index::Arguments),
    /// Search, and manage the embedding model and the pack
    #[command(subcommand)]
    Rag(Rag),
}

#[derive(clap::Subcommand)]
pub enum Rag {
    /// Install an embedding model, a pack, or both
    Install {
        /// A name on the Hugging Face hub, or a folder [default: minishlab/potion-base-8M]
        #[arg(long, value_name = "NAME|DIR")]
        model: Option<String>,
        /// A pack's folder or archive. Without --model, the model stays as it is
        #[arg(long, value_name = "PATH|URL")]
        pack: Option<String>,
    },
    /// Show the model, the pack and the projects' indexes
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Fetch the model and the pack again from where they were installed
    Update,
    /// Remove the model and the pack
    Remove,
    /// Search the built-in knowledge and the project
    Search(search::Arguments),
}

pub fn run(command: Command) -> ExitCode {
    let settings = match output::settings() {
        Ok(settings) => settings,
        Err(status) => return status,
    };
    match dispatch(command, &settings) {
        Ok(status) => status,
        Err(error) => match error.code {
            Code::BadArgument | Code::NoProjectRoot => {
                output::wrong_call(error.code, error.message, error.hint)
            }
            _ => output::fail(error.code, error.message, error.hint),
        },
    }
}

fn dispatch(command: Command, settings: &Settings) -> Result<ExitCode> {
    let home = &settings.home;
    match command {
        Command::BuildIndex(arguments) => index::run(&arguments, settings)?,
        Command::Rag(Rag::Install { model, pack }) => {
            install::install(home, model.as_deref(), pack.as_deref())?
        }
        Command::Rag(Rag::Status { json }) => return install::status(home, json),
        Command::Rag(Rag::Update) => install::update(home)?,
        Command::Rag(Rag::Remove) => install::remove(home)?,
        Command::Rag(Rag::Search(arguments)) => search::run(&arguments, settings)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The folder that was given, else the one that the shim would take.
pub(crate) fn project_root(given: Option<&Path>) -> Result<Option<PathBuf>> {
    let chosen = Root::choose(given, &Environment::of_process()).map_err(|error| {
        let message = given.map_or(error.to_string(), |path| {
            format!("There is no folder {}", path.display())
        });
        Error::new(Code::NoProjectRoot, message, "Name a folder that exists.")
    })?;
    Ok(chosen.map(|root| root.path))
}

pub(crate) fn no_project() -> Error {
    Error::new(
        Code::NoProjectRoot,
        "This folder is not taken as a project unasked",
        "Run the command inside a project, or name its folder.",
    )
}

fn warn(notes: &[String]) {
    notes.iter().for_each(|note| eprintln!("note: {note}"));
}
