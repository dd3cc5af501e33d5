//! `sno firmware`

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_rules::firmware::{self, FORMAT, MARK, MARKED_FILE, Project};
use sno_rules::{Board, Pins};

use super::{CheckedFile, board, files};
use crate::language::Status;

#[derive(clap::Args)]
pub struct Args {
    /// A source file with rules, or `-` for standard input
    file: PathBuf,
    /// The board
    #[arg(long, value_name = "BOARD", value_parser = board(), ignore_case = true)]
    target: Board,
    /// The project's folder. In one that exists, your io.c and board layer are kept
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Pins that this board cannot use as it comes, and that your own board layer serves
    #[arg(long, value_name = "PINS", value_delimiter = ',')]
    #[arg(value_parser = clap::value_parser!(u8).range(..i64::from(Pins::COUNT)))]
    extra_pins: Vec<u8>,
}

pub fn run(mut args: Args) -> Status {
    for pin in &args.extra_pins {
        args.target.pinout.allow(*pin);
    }
    let source = CheckedFile::check(&args.file)?;
    let project = firmware::project(&source.toolchain, &source.program, args.target);
    let project = source.compiled(project)?;
    source.print(&project.warnings);
    check_folder(&args.output, &project)?;
    for file in &project.files {
        let path = args.output.join(file.path);
        // A file that is left alone is not compiled again.
        if !fs::read(&path).is_ok_and(|old| file.is_the_users || old == file.text.as_bytes()) {
            fs::create_dir_all(path.parent().unwrap_or(&args.output))
                .and_then(|()| files::replace(&path, file.text.as_bytes(), files::PLAIN))
                .map_err(|error| files::cannot_write(&path, &error))?;
        }
    }
    let (folder, board) = (args.output.display(), args.target.name);
    println!(
        "{folder}: firmware for {board}, with a module of {} bytes",
        project.module_bytes
    );
    println!("In that folder, `make` builds it and `make emulate` runs it under QEMU.");
    Ok(())
}

/// Files may be replaced only in a project that this version could have written.
fn check_folder(folder: &Path, project: &Project) -> Result<(), ExitCode> {
    let marked = fs::read_to_string(folder.join(MARKED_FILE)).unwrap_or_default();
    let format = marked
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(MARK));
    match format.and_then(|format| format.parse::<u32>().ok()) {
        Some(..=FORMAT) => Ok(()),
        Some(_) => Err(files::in_the_way(
            folder,
            "was written by a newer version of sno",
        )),
        None => {
            let mut paths = project.files.iter().map(|file| folder.join(file.path));
            paths.find(|path| path.exists()).map_or(Ok(()), |path| {
                Err(files::in_the_way(
                    &path,
                    "exists, and `sno firmware` did not write it",
                ))
            })
        }
    }
}
