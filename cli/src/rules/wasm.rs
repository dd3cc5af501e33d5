//! `sno wasm`

use std::path::PathBuf;

use sno_rules::{Board, Tier};
use sno_syntax::Code;

use super::{CheckedFile, board, files};
use crate::language::Status;
use crate::{ours, output};

#[derive(clap::Args)]
pub struct Args {
    /// A source file, or `-` for standard input
    file: PathBuf,
    /// The file to write [default: FILE's name with .wasm, in the working directory]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// 0 has only integers, 1 adds floats, and 2 is the whole language [default for rules: 1]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=2))]
    tier: Option<u8>,
    /// The board, which sets the tier and the pins
    #[arg(long, value_name = "BOARD", value_parser = board(), ignore_case = true)]
    target: Option<Board>,
}

pub fn run(args: Args) -> Status {
    let asked = args
        .tier
        .map(|tier| [Tier::Integers, Tier::Floats, Tier::Linux][usize::from(tier)]);
    if let Some(board) = args.target.filter(|board| asked > Some(board.tier)) {
        return Err(output::wrong_call(
            Code::BadArgument,
            format!("{} is a tier {} board", board.name, board.tier as u8),
            "Leave out `--tier`, or choose a larger board.",
        ));
    }
    let tier = asked.or(args.target.map(|board| board.tier));
    let source = CheckedFile::check(&args.file)?;
    let (toolchain, program) = (&source.toolchain, &source.program);
    let wasm = sno_rules::wasm(toolchain, program, &source.name, tier, args.target);
    let wasm = source.compiled(wasm)?;
    let path = files::output_path(
        &source.program,
        &args.file,
        args.output,
        ".wasm",
        ours::is_module,
    )?;
    files::write(&path, &wasm, files::PLAIN)
}
