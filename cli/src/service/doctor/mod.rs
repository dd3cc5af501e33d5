//! `sno doctor`: one line for each component.

mod installation;
mod optional;
mod serving;

use std::process::ExitCode;

use serde::Serialize;
use sno_config::{SettingError, Settings};

use super::{Error, User};

/// A component's name, and the function that looks at it.
type Check = (&'static str, fn(&Patient) -> Finding);

/// The lines, in order. A new component needs one entry here.
const CHECKS: &[Check] = &[
    ("programs", installation::programs),
    ("path", installation::path),
    ("home", installation::home),
    ("settings", installation::settings),
    ("shim", serving::shim),
    ("machine-code", serving::machine_code),
    ("daemon", serving::daemon),
    ("service", serving::service),
    ("clients", installation::clients),
    ("project", optional::project),
    ("dev-index", optional::dev_index),
    ("packages", optional::packages),
    ("search", optional::search),
    ("schemas", optional::schemas),
    ("sounio", optional::sounio),
    ("rules", optional::rules),
    ("model", optional::model),
];

/// What the checks look at.
struct Patient {
    user: User,
    /// The defaults, if the user's own cannot be read.
    settings: Settings,
    bad_setting: Option<SettingError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Ok,
    /// Optional, and not set up.
    Off,
    Warn,
    /// The main job cannot be done.
    Fail,
}

impl Status {
    fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Fail => "fail",
        }
    }

    fn because(self, detail: impl Into<String>, remedy: impl Into<String>) -> Finding {
        Finding {
            status: self,
            detail: detail.into(),
            remedy: Some(remedy.into()),
        }
    }
}

struct Finding {
    status: Status,
    detail: String,
    remedy: Option<String>,
}

impl Finding {
    fn ok(detail: impl Into<String>) -> Self {
        Self {
            status: Status::Ok,
            detail: detail.into(),
            remedy: None,
        }
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        Status::Fail.because(error.message, error.hint)
    }
}

#[derive(Serialize)]
struct Line {
    component: &'static str,
    status: &'static str,
    detail: String,
    remedy: Option<String>,
}

pub(super) fn run(user: User, as_json: bool) -> ExitCode {
    let (settings, bad_setting) = match Settings::load_from(&user.environment) {
        Ok(settings) => (settings, None),
        Err(error) => (Settings::defaults(user.home.clone()), Some(error)),
    };
    let patient = Patient {
        user,
        settings,
        bad_setting,
    };
    let (mut lines, mut is_well) = (Vec::new(), true);
    for &(component, check) in CHECKS {
        let finding = check(&patient);
        is_well &= finding.status != Status::Fail;
        let (status, remedy) = (finding.status.as_str(), finding.remedy);
        let detail = finding.detail.replace(char::is_control, " ");
        if !as_json {
            let remedy = remedy.as_ref().map(|remedy| format!(". {remedy}"));
            println!(
                "{status:<5}{component:<14}{detail}{}",
                remedy.unwrap_or_default()
            );
        }
        lines.push(Line {
            component,
            status,
            detail,
            remedy,
        });
    }
    if as_json {
        println!("{}", serde_json::json!({"ok": is_well, "checks": lines}));
    }
    ExitCode::from(u8::from(!is_well))
}
