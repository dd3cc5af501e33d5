//! `sno setup`: the `synoema` entry in a client's settings.

mod clients;
mod document;
mod json;
mod toml;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Map, Value, json};
use sno_config::Root;
use sno_syntax::Code;

use super::files::{self, Change};
use super::{Error, Result, User, as_text, programs};
use document::Document;

pub use clients::Client;

const ENTRY: &str = "synoema";

type Entry = Map<String, Value>;

#[derive(clap::Args)]
pub struct Options {
    client: Client,
    /// Register the copy in ~/.sno/bin, and install it there if it is missing
    #[arg(long)]
    binary: bool,
    /// Register for the project in the working directory only
    #[arg(long)]
    project: bool,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the entry out
    #[arg(long)]
    remove: bool,
}

pub(super) fn run(options: &Options, user: &User) -> Result<ExitCode> {
    let client = options.client;
    let user_files = client.user_files(user);
    let project = if options.project || user_files.is_empty() {
        Some(project_root(user)?)
    } else {
        None
    };
    let paths = match project.as_ref().zip(client.project_file()) {
        Some((root, file)) => vec![root.join(file)],
        None => user_files,
    };
    let launch = if options.remove {
        None
    } else {
        let root = project.filter(|_| !client.names_its_project());
        Some(Launch::new(options, user, root.as_deref())?)
    };
    // Every file is read and edited before any is written.
    let mut changes = Vec::new();
    for path in paths {
        let old = files::read(&path)?;
        let document = Document::parse(client, &path, old.as_deref().unwrap_or_default())?;
        if launch.is_none() && document.entry().is_none() {
            println!("{} has no {ENTRY} entry", path.display());
            continue;
        }
        let entry = launch.as_ref().map(|it| it.entry(client, document.entry()));
        let new = document.with_entry(entry.as_ref())?;
        if client.reads_only_plain_json() && !document::is_plain_json(&new) {
            eprintln!(
                "warning: {} has comments or trailing commas, which this client may refuse",
                path.display()
            );
        }
        changes.push(Change { path, old, new });
    }
    if !options.dry_run && launch.is_some_and(|launch| !Path::new(&launch.command).is_file()) {
        programs::install_for(&user.home, &programs::beside_this_program()?)?;
    }
    for change in &changes {
        change.apply(&user.home, options.dry_run)?;
    }
    let differs = |change: &Change| change.old.as_ref() != Some(&change.new);
    if !options.dry_run && changes.iter().any(differs) {
        println!("Restart the client, or reload its MCP servers.");
    }
    Ok(ExitCode::SUCCESS)
}

fn project_root(user: &User) -> Result<PathBuf> {
    let folder = user.environment.working_directory();
    Root::unasked(folder, &user.environment).ok_or_else(|| {
        Error::new(
            Code::NoProjectRoot,
            format!("{} is too wide to be a project", folder.display()),
            "Run this in the project's own folder.",
        )
    })
}

/// How a client is to start the shim.
struct Launch {
    command: String,
    root: Option<String>,
    /// `SNO_HOME` where it is not the default, since clients do not pass their environment on.
    home: Option<String>,
}

impl Launch {
    fn new(options: &Options, user: &User, root: Option<&Path>) -> Result<Self> {
        let shim = if options.binary {
            programs::installed(&user.home).join(programs::SHIM)
        } else {
            programs::find(programs::SHIM, &user.home)?
        };
        let home = Some(user.home.path()).filter(|home| *home != user.folder.join(".sno"));
        let text = |path: &Path| as_text(path).map(str::to_owned);
        Ok(Self {
            command: text(&shim)?,
            root: root.map(text).transpose()?,
            home: home.map(text).transpose()?,
        })
    }

    /// The entry, with what the user has added to the `old` one.
    fn entry(&self, client: Client, old: Option<&Value>) -> Entry {
        let mut entry = old.and_then(Value::as_object).cloned().unwrap_or_default();
        let command = entry.get("command").and_then(Value::as_str);
        if !command.is_some_and(|command| Path::new(command).ends_with(programs::SHIM)) {
            // These told the client how to reach some other server.
            for key in ["type", "transportType", "url", "headers", "args"] {
                entry.shift_remove(key);
            }
        }
        if matches!(client, Client::Cline | Client::Vscode) {
            entry.insert("type".into(), json!("stdio"));
        }
        entry.insert("command".into(), json!(self.command));
        let arguments = self.arguments(entry.get("args").and_then(Value::as_array));
        entry.insert("args".into(), arguments.into());
        let variables = entry.get("env").and_then(Value::as_object);
        let mut variables = variables.cloned().unwrap_or_default();
        variables.extend(
            self.home
                .iter()
                .map(|home| ("SNO_HOME".into(), json!(home))),
        );
        entry.insert("env".into(), variables.into());
        if client == Client::Cline {
            entry.entry("disabled").or_insert(json!(false));
            // In seconds. It covers the longest run that a call may ask for.
            entry.entry("timeout").or_insert(json!(310));
        }
        entry
    }

    fn arguments(&self, old: Option<&Vec<Value>>) -> Vec<Value> {
        let mut arguments = old.cloned().unwrap_or_default();
        if let Some(root) = &self.root {
            arguments.retain(|word| {
                !word
                    .as_str()
                    .is_some_and(|word| word.starts_with("--root="))
            });
            let at = arguments.iter().position(|word| word == "--root");
            let at = at.unwrap_or(arguments.len());
            arguments.splice(
                at..arguments.len().min(at + 2),
                [json!("--root"), json!(root)],
            );
        }
        arguments
    }
}

/// The entries that `client` has for this user and this project, or why a file cannot be read.
pub(super) fn entries(client: Client, user: &User) -> Vec<(PathBuf, Result<Value>)> {
    let mut paths = client.user_files(user);
    let project = project_root(user).ok().zip(client.project_file());
    paths.extend(project.map(|(root, file)| root.join(file)));
    let read = |path: &Path| {
        let text = files::read(path)?.unwrap_or_default();
        Ok(Document::parse(client, path, &text)?.entry().cloned())
    };
    let found = |path: PathBuf| read(&path).transpose().map(|entry| (path, entry));
    paths.into_iter().filter_map(found).collect()
}
