//! Finding and installing the three programs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use serde_json::Value;
use sno_config::Home;
use sno_syntax::Code;
use snod::life::commands;

use super::{Error, Result, User, io_error};

pub const DAEMON: &str = "snod";
pub const SHIM: &str = "synoema-mcp";

/// In the order of installing: a new shim must not find an old daemon beside it.
pub const NAMES: [&str; 3] = ["sno", DAEMON, SHIM];

const BUILD_SCRIPT: &str = "cli/build.sh";
const STAGING: &str = ".sno-install";

#[derive(clap::Args)]
pub struct InstallFrom {
    /// Take them from this folder, or from beside this program [default: beside the running sno]
    #[arg(long, value_name = "PATH")]
    local: Option<PathBuf>,
    /// Build them from the checkout of snod that holds the working directory
    #[arg(long, conflicts_with = "local")]
    from_source: bool,
}

impl InstallFrom {
    pub(super) fn install(&self, user: &User) -> Result<ExitCode> {
        let from = match &self.local {
            Some(path) if path.is_file() => folder_of(path),
            Some(folder) => folder.clone(),
            None if self.from_source => build(user.environment.working_directory())?,
            None => beside_this_program()?,
        };
        install_for(&user.home, &from).map(|()| ExitCode::SUCCESS)
    }
}

pub fn installed(home: &Home) -> PathBuf {
    home.join("bin")
}

pub fn beside_this_program() -> Result<PathBuf> {
    let program = std::env::current_exe();
    program
        .map(|program| folder_of(&program))
        .map_err(|error| io_error("find", Path::new("sno"), error))
}

fn folder_of(program: &Path) -> PathBuf {
    let program = program.canonicalize().unwrap_or_else(|_| program.into());
    program.parent().unwrap_or(&program).to_owned()
}

/// The installed program, which outlives a build folder, else the one beside the running `sno`.
pub fn find(name: &str, home: &Home) -> Result<PathBuf> {
    let places = [installed(home), beside_this_program()?];
    let mut paths = places.iter().map(|folder| folder.join(name));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        let [installed, beside] = places.each_ref().map(|folder| folder.display());
        Error::new(
            Code::NotInstalled,
            format!("There is no {name} in {installed} or in {beside}"),
            "Run ./install.sh, or `sno mcp-install --local FOLDER`.",
        )
    })
}

/// The version that the program `name` in `folder` reports, which also shows that it runs here.
fn version(folder: &Path, name: &str) -> io::Result<String> {
    let output = Command::new(folder.join(name)).arg("--version").output()?;
    match String::from_utf8_lossy(&output.stdout).split_once(' ') {
        Some((said, version)) if said == name => Ok(version.trim().to_owned()),
        _ => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let cause = complaint.lines().next();
            Err(io::Error::other(cause.unwrap_or("it is another program")))
        }
    }
}

/// Installs the programs of `from` in `SNO_HOME`.
pub fn install_for(home: &Home, from: &Path) -> Result<()> {
    home.create_dir("")
        .map_err(|error| io_error("use", home.path(), error))?;
    if install(from, &installed(home))? {
        retire_daemon(home);
    }
    Ok(())
}

/// Nothing in `to` changes until all three are copied and have run. Then each is renamed into
/// place, so no one sees half a file, and running programs go on. Returns whether any changed.
pub fn install(from: &Path, to: &Path) -> Result<bool> {
    if let Some(missing) = NAMES.iter().find(|name| !from.join(name).is_file()) {
        return Err(Error::new(
            Code::NotFound,
            format!("There is no {missing} in {}", from.display()),
            "Give --local the folder that holds sno, snod and synoema-mcp, such as target/release.",
        ));
    }
    let failed = |error| io_error("install in", to, error);
    fs::create_dir_all(to).map_err(failed)?;
    let turn = File::open(to).map_err(failed)?;
    // Some network file systems cannot lock a folder.
    let _ = turn.lock();
    // The name is fixed, so that what an interrupted install left is cleared here.
    let _ = fs::remove_dir_all(to.join(STAGING));
    let staging = tempfile::Builder::new()
        .prefix(STAGING)
        .rand_bytes(0)
        .tempdir_in(to)
        .map_err(failed)?;
    let staged = staging.path();
    for name in NAMES {
        copy(&from.join(name), &staged.join(name)).map_err(failed)?;
    }
    let version = common_version(staged, from)?;
    let changed = NAMES
        .iter()
        .any(|name| differ(&staged.join(name), &to.join(name)));
    for name in NAMES {
        fs::rename(staged.join(name), to.join(name)).map_err(failed)?;
    }
    println!(
        "Installed sno, snod and synoema-mcp {version} in {}",
        to.display()
    );
    Ok(changed)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    sno_platform::fs::set_mode(to, 0o755)?;
    File::open(to)?.sync_all()
}

fn differ(a: &Path, b: &Path) -> bool {
    fs::read(a).ok() != fs::read(b).ok()
}

/// The one version of the programs in `folder`. Errors speak of `origin`.
pub fn common_version(folder: &Path, origin: &Path) -> Result<String> {
    let unfit = |message| {
        let hint = "Install all three programs from one build for this machine.";
        Error::new(Code::BadProgram, message, hint)
    };
    let [sno, daemon, shim] = NAMES.map(|name| {
        let path = origin.join(name);
        version(folder, name)
            .map_err(|error| unfit(format!("{} does not run: {error}", path.display())))
    });
    let (sno, daemon, shim) = (sno?, daemon?, shim?);
    if daemon == shim && shim == sno {
        return Ok(sno);
    }
    Err(unfit(format!(
        "{} holds sno {sno}, snod {daemon} and synoema-mcp {shim}",
        origin.display()
    )))
}

/// A shim replaces only an older version, so a rebuild of the same one would never take effect.
fn retire_daemon(home: &Home) {
    let Ok(status) = commands::status(home) else {
        return;
    };
    if status["auto_started"] != true {
        println!("snod still runs the earlier program. Restart it, or its service.");
    } else if status["running_calls"] == 0 && commands::stop(home).is_ok() {
        println!("Stopped the earlier snod. The next call starts the new one.");
    } else {
        println!("snod is busy, and still runs the earlier program. Later, run `snod stop`.");
    }
}

/// Builds the checkout around `folder`, and gives the folder of the programs.
fn build(folder: &Path) -> Result<PathBuf> {
    let mut scripts = folder.ancestors().map(|above| above.join(BUILD_SCRIPT));
    let is_ours = |script: &PathBuf| script.with_file_name("src/bin/snod.rs").is_file();
    let script = scripts.find(is_ours).ok_or_else(|| {
        Error::new(
            Code::NotFound,
            format!("{} is not inside a checkout of snod", folder.display()),
            "Run this in a clone of snod's repository.",
        )
    })?;
    let output = Command::new(&script)
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| io_error("run", &script, error))?;
    // Cargo's own settings may have moved the target folder.
    let mut built = output
        .stdout
        .split(|&byte| byte == b'\n')
        .filter_map(|line| {
            let message: Value = serde_json::from_slice(line).ok()?;
            Some(folder_of(Path::new(message["executable"].as_str()?)))
        });
    built
        .next_back()
        .filter(|_| output.status.success())
        .ok_or_else(|| {
            let hint = "Mend what the messages above name, and try again.";
            Error::new(Code::BuildFailed, "The build failed", hint)
        })
}
