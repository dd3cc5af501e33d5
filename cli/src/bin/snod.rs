//! The name `snod`, as a file that Cargo and installers can place. It becomes the `sno` beside it,
//! under this name and in this process, so a service manager's sockets and signals carry over.

use std::convert::Infallible;
use std::io::{self, Write};
use std::process::{Command, ExitCode};

use sno_platform::process::{call_by_name, replace_with};

fn main() -> ExitCode {
    let Err(error) = become_sno();
    let _ = writeln!(
        io::stderr(),
        "snod is a second name of the program `sno`, and cannot start the one beside it: {error}. \
         Keep both in one folder, as `./install.sh` does in $SNO_HOME/bin."
    );
    ExitCode::from(2)
}

fn become_sno() -> io::Result<Infallible> {
    let launcher = std::env::current_exe()?.canonicalize()?;
    if launcher.ends_with("sno") {
        return Err(io::Error::other("this file has taken its name"));
    }
    let mut command = Command::new(launcher.with_file_name("sno"));
    call_by_name(&mut command, launcher.with_file_name("snod"));
    command.args(std::env::args_os().skip(1));
    Err(replace_with(&mut command))
}
