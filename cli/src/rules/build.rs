//! `sno build`

use std::path::{Path, PathBuf};

use sno_toolchain::{BuildError, Emit, NativeTarget, Target};

use super::CheckedFile;
use super::files::{self, EXECUTABLE, PLAIN, in_the_way, write};
use crate::language::Status;
use crate::ours;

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
    /// The compiler's middle form, on standard output unless OUT is given
    Mir,
}

pub fn run(args: Args) -> Status {
    let source = CheckedFile::check(&args.file)?;
    let (name, machine) = (source.name.clone(), args.target);
    let native = |name, emit| Target::Native {
        name,
        machine,
        emit,
    };
    let (target, ending, mode) = match args.emit {
        Kind::Exe => (native(name, Emit::Exe), "", EXECUTABLE),
        Kind::Obj => (native(name, Emit::Obj), ".o", PLAIN),
        Kind::Ir => (native(name, Emit::Ir), "", PLAIN),
        Kind::Mir => (Target::Mir { name, machine }, "", PLAIN),
    };
    let (toolchain, program) = (&source.toolchain, &source.program);
    sno_rules::check_safe_results(toolchain, program).map_err(|errors| source.fail(&errors))?;
    let built = toolchain.build(program, target, &());
    let built = source.compiled(built.map_err(BuildError::into_reports))?;
    if matches!(args.emit, Kind::Ir | Kind::Mir) && args.output.is_none() {
        print!("{}", String::from_utf8_lossy(&built.bytes));
        return Ok(());
    }

    let is_ours = match args.emit {
        Kind::Obj => ours::is_object,
        Kind::Exe | Kind::Ir | Kind::Mir => ours::is_executable,
    };
    let path = files::output_path(&source.program, &args.file, args.output, ending, is_ours)?;
    if let Some(header) = &built.header {
        write_header(&path, header)?;
    }
    write(&path, &built.bytes, mode)
}

fn write_header(object: &Path, header: &str) -> Status {
    let path = object.with_extension("h");
    if path == object {
        return Err(in_the_way(&path, "would be both the object and its header"));
    }
    if !ours::may_replace(&path, |old| ours::has_heading_of(header.as_bytes(), old)) {
        return Err(in_the_way(
            &path,
            "exists, and `sno build` did not write it",
        ));
    }
    write(&path, header.as_bytes(), PLAIN)
}
