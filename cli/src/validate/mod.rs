//! Commands that validate documents against schemas.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;
use sno_config::{Environment, GivenPath, Root};
use sno_schemas::{Cache, Lab};
use sno_syntax::Code;
use sno_toolchain::Toolchain;

use crate::output::{self, WRONG_CALL};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Validate JSON assets against the schemas that they name, and print one JSON line for each
    #[command(
        after_help = "Exit status: 0 if all are valid, 1 if one is invalid, 2 if one is unreadable, not JSON or too slow to decide."
    )]
    Validate {
        /// Asset files, or - for standard input
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// The folder of schemas [default: SYN_SCHEMAS_DIR, else libs/synesthetic-schemas/jsonschema]
        #[arg(long, value_name = "DIR")]
        schemas: Option<String>,
        /// The project's folder, under which that default is looked for
        #[arg(long, value_name = "DIR")]
        root: Option<PathBuf>,
    },
}

pub fn run(command: Command) -> ExitCode {
    let Command::Validate {
        files,
        schemas,
        root,
    } = command;
    validate_files(&files, schemas, root.as_deref())
}

/// `sno validate`, and `snod --validate`.
pub fn validate_files(files: &[PathBuf], schemas: Option<String>, root: Option<&Path>) -> ExitCode {
    let environment = Environment::of_process();
    let (toolchain, mut settings) = match output::settings() {
        Ok(settings) => (Toolchain::new(&settings), settings.client),
        Err(status) => return status,
    };
    // Without a home folder the settings are the defaults, and the variables must still count.
    let chosen = (settings.overlaid(&environment))
        .and_then(|overlaid| Ok((overlaid, Root::choose(root, &environment)?)));
    let root = match chosen {
        Ok((overlaid, root)) => {
            settings = overlaid;
            root.map_or(environment.working_directory().to_owned(), |root| root.path)
        }
        Err(error) => return output::bad_setting(error),
    };
    if let Some(given) = schemas {
        let absolute = environment.resolve(&given);
        settings.schemas_dir = Some(GivenPath { given, absolute });
    }
    let cache = Cache::default();
    let courier = |errand| toolchain.delegate(errand, &()).ok();
    let mut lab = Lab::new(&cache, &settings, Some(&root));
    lab.courier = Some(&courier);
    let statuses = files.iter().map(|file| report(&lab, file, files.len() > 1));
    ExitCode::from(statuses.max().unwrap_or(0))
}

/// Prints a file's line, and gives its exit status.
fn report(lab: &Lab, file: &Path, names_file: bool) -> u8 {
    let name = file.display().to_string();
    let outcome = if name == "-" {
        lab.validate_file("standard input", Ok(io::stdin()))
    } else {
        lab.validate_file(&name, File::open(file))
    };
    let mut line = json!(outcome);
    if names_file {
        line["file"] = name.into();
    }
    // The status must not depend on whether anyone is still reading.
    let _ = writeln!(io::stdout(), "{line}");
    match outcome.failure.map(|failure| failure.reason) {
        None => 0,
        Some(Code::ValidationFailed) => 1,
        Some(_) => WRONG_CALL,
    }
}
