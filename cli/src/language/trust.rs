//! The flags that say how far a program is trusted.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use sno_config::Environment;
use sno_toolchain::{Access, Job, Limits, Reach, Root, Toolchain};

use crate::output;

#[derive(clap::Args)]
pub struct Trust {
    /// Apply the daemon's sandbox and limits
    #[arg(long)]
    pub untrusted: bool,
    /// The folder that an untrusted program may read [default: the project root]
    #[arg(long, value_name = "DIR", requires = "untrusted")]
    root: Option<PathBuf>,
    /// Stop the program after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Trust {
    /// What a program may import, and the job that it runs as. A trusted one has full access, and
    /// `limits` or else the configured ones.
    pub fn terms(
        &self,
        toolchain: &Toolchain,
        limits: Option<Limits>,
    ) -> Result<(Reach, Job), ExitCode> {
        if self.untrusted {
            let root = project_root(self.root.as_deref())?;
            let root = root.map(|root| toolchain.guard_own(root));
            let job = toolchain.sandboxed_job(root.clone(), self.timeout);
            return Ok((root.into(), job));
        }
        let mut job = toolchain.sandboxed_job(None, None);
        job.access = Access::Full;
        job.limits = limits.unwrap_or(job.limits);
        job.limits.time = self.timeout.or(job.limits.time);
        Ok((Reach::Anywhere, job))
    }
}

fn project_root(flag: Option<&Path>) -> Result<Option<Root>, ExitCode> {
    let chosen = sno_config::Root::choose(flag, &Environment::of_process());
    let chosen = chosen.map_err(output::bad_setting)?;
    Ok(chosen.and_then(|root| Root::new(root.path).ok()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("give a number of seconds above 0")
}
