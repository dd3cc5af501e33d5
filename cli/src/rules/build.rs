//! `sno build`

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_syntax::Code;
use sno_toolchain::{Emit, Mode, NativeTarget, Reach, Toolchain};

use crate::language::{Status, display_name, print_reports, read_subject};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A source file, or `-` for standard input
    file: PathBuf,
    /// Make machine code. It is the only kind of build, so this may be left out
    #[arg(long)]
    native: bool,
    /// The file to write [default: FILE's name, in the working directory]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// x86_64-linux or aarch64-linux, and for an object also x86_64-macos or aarch64-macos
    #[arg(long, default_value_t = NativeTarget::host())]
    target: NativeTarget,
    /// What to make
    #[arg(long, value_name = "KIND", default_value = "exe")]
    emit: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A static Linux executable that runs `main`
    Exe,
    /// An object file with the rules as C functions, and its header
    Obj,
    /// Cranelift's text form, on standard output unless OUT is given
    Ir,
}

pub fn run(args: Args) -> Status {
    let (subject, name) = (read_subject(&args.file)?, display_name(&args.file));
    let toolchain = Toolchain::in_process(&output::settings()?);
    let program = toolchain.check(&subject, Mode::Program, &Reach::Anywhere);
    let (emit, ending, mode) = match args.emit {
        Kind::Exe => (Emit::Exe, "", 0o777),
        Kind::Obj => (Emit::Obj, ".o", 0o666),
        Kind::Ir => (Emit::Ir, "", 0o666),
    };
    let built = sno_toolchain::build_native(&program, &name, args.target, emit);
    let built = built.map_err(|errors| {
        print_reports(&program, &name, &errors);
        ExitCode::FAILURE
    })?;
    print_reports(&program, &name, &program.warning_reports());
    if emit == Emit::Ir && args.output.is_none() {
        print!("{}", String::from_utf8_lossy(&built.bytes));
        return Ok(());
    }

    let stem = args.file.file_stem().filter(|stem| *stem != "-");
    let mut default = stem.unwrap_or("main".as_ref()).to_owned();
    default.push(ending);
    let path = args.output.unwrap_or(default.into());
    let real = path.canonicalize().unwrap_or_default();
    let mut sources = program.sources.files();
    if sources.any(|(source, _)| !source.is_empty() && Path::new(source) == real) {
        return Err(in_the_way(&path, "is a source file of the program"));
    }
    if let Some(header) = &built.header {
        write_header(&path, header)?;
    }
    write(&path, &built.bytes, mode)
}

fn write_header(object: &Path, header: &str) -> Status {
    let path = object.with_extension("h");
    let first_line = header.lines().next().unwrap_or_default();
    if path == object {
        return Err(in_the_way(&path, "would be both the object and its header"));
    }
    if fs::read(&path).is_ok_and(|old| !old.starts_with(first_line.as_bytes())) {
        return Err(in_the_way(
            &path,
            "exists, and `sno build` did not write it",
        ));
    }
    write(&path, header.as_bytes(), 0o666)
}

fn in_the_way(path: &Path, reason: &str) -> ExitCode {
    let message = format!("{} {reason}", path.display());
    output::wrong_call("bad_argument", message, "Name another output with `-o`.")
}

fn write(path: &Path, bytes: &[u8], mode: u32) -> Status {
    replace(path, bytes, mode).map_err(|error| {
        output::fail(
            Code::IoError,
            format!("Cannot write {}: {error}", path.display()),
            "With `-o`, name a file in a folder that exists and that you may write to.",
        )
    })?;
    println!("{}: {} bytes", path.display(), bytes.len());
    Ok(())
}

/// A new file takes the old one's place, so a copy that is running is not disturbed.
fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(path.parent().unwrap_or(".".as_ref()))
        .map_err(|error| error.kind())?;
    file.write_all(bytes)?;
    file.persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}
