//! `sno service install`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use sno_config::Root;
use sno_syntax::Code;

use super::{Plan, Target, one_line};
use crate::ours;
use crate::output::setting_error;
use crate::service::files::{self, Change};
use crate::service::{Error, Result, User, io_error, programs};

/// Where a system service's programs go. Its user cannot enter anyone's `SNO_HOME`.
const SYSTEM_PROGRAMS: &str = "/usr/local/bin";

#[derive(clap::Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Listen on TCP, at IP:PORT or on a loopback PORT
    #[arg(long, value_name = "ADDR", value_parser = address)]
    tcp: Option<SocketAddr>,
    /// Serve HTTP, at IP:PORT or on a loopback PORT
    #[arg(long, value_name = "ADDR", value_parser = address)]
    http: Option<SocketAddr>,
    /// The project's folder, for clients that bring none
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Write the files, and leave the manager alone
    #[arg(long)]
    no_start: bool,
    /// Show the files, and write nothing
    #[arg(long)]
    dry_run: bool,
}

fn address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let port = text.trim_start_matches("localhost").trim_start_matches(':');
    let on_loopback = port.parse().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let address: Option<SocketAddr> = on_loopback.or_else(|_| text.parse()).ok();
    address
        .filter(|address| address.port() != 0)
        .ok_or("write PORT or IP:PORT, with a port from 1 to 65535")
}

/// The machine's folder of programs is not ours alone.
fn require_no_namesakes(folder: &Path) -> Result<()> {
    let mut paths = programs::NAMES.iter().map(|name| folder.join(name));
    match paths.find(|path| !ours::may_replace(path, ours::is_program)) {
        Some(path) => Err(Error::new(
            Code::AlreadyExists,
            format!("{} is another program of that name", path.display()),
            "Move it away, or install the service for one user, without --system.",
        )),
        None => Ok(()),
    }
}

impl Install {
    pub(super) fn run(&self, user: &User) -> Result<()> {
        let target = &self.target;
        let manager = target.manager(user)?;
        let texts = manager.texts(&self.plan(user)?)?;
        if !self.dry_run {
            target.require_rights()?;
            if target.system {
                let from = programs::beside_this_program()?;
                let to = target.place(Path::new(SYSTEM_PROGRAMS));
                require_no_namesakes(&to)?;
                programs::install(&from, &to)?;
            } else if target.destdir.is_none() {
                let made = user.home.create_run_dirs();
                made.map_err(|error| io_error("use", user.home.path(), error))?;
            }
        }
        for (path, new) in manager.paths().iter().zip(texts) {
            let path = target.place(path);
            let old = files::read(&path)?;
            Change { path, old, new }.apply(&user.home, self.dry_run)?;
        }
        if target.system && !self.dry_run {
            println!(
                "Its clients need a token: SNOD_TOKEN of /etc/snod.env, or else the one that it \
                 makes in /var/lib/snod/token"
            );
        }
        if self.dry_run || self.no_start || target.destdir.is_some() {
            return Ok(());
        }
        if !manager.is_reachable() {
            eprintln!(
                "warning: no service manager answers here, so nothing was started. \
                 Run this again in a login session, or run `snod serve` by hand."
            );
            return Ok(());
        }
        let started = manager.reload().and_then(|()| manager.start());
        started.map_err(|error| Error {
            hint: format!("See why with: {}", manager.log_command()),
            ..error
        })?;
        println!("The service is started");
        Ok(())
    }

    fn plan(&self, user: &User) -> Result<Plan> {
        let program = if self.target.system {
            Path::new(SYSTEM_PROGRAMS).join(programs::DAEMON)
        } else {
            programs::find(programs::DAEMON, &user.home)?
        };
        let mut arguments = vec!["serve".to_owned()];
        if let Some(address) = self.http {
            arguments.extend(["--http".into(), address.to_string()]);
        }
        if let Some(flag) = &self.root
            && let Some(root) =
                Root::choose(Some(flag), &user.environment).map_err(setting_error)?
        {
            arguments.extend(["--root".into(), one_line(&root.path)?.into()]);
        }
        Ok(Plan {
            program: one_line(&program)?.into(),
            arguments,
            tcp: self.tcp,
        })
    }
}
