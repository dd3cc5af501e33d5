//! The units of `systemd/`, with this machine's paths.

use std::path::PathBuf;

use sno_syntax::Code;

use super::{Manager, Plan, State, ask, one_line};
use crate::service::{Error, Result, User};

const SOCKET: &str = "snod.socket";
const SERVICE: &str = "snod.service";

const USER_UNITS: [&str; 2] = [
    include_str!("../../../../systemd/user/snod.socket"),
    include_str!("../../../../systemd/user/snod.service"),
];
const SYSTEM_UNITS: [&str; 2] = [
    include_str!("../../../../systemd/system/snod.socket"),
    include_str!("../../../../systemd/system/snod.service"),
];

pub struct Systemd<'a> {
    pub user: &'a User,
    pub system: bool,
}

impl Systemd<'_> {
    fn systemctl(&self, arguments: &[&str]) -> Result<String> {
        let scope = if self.system { "--system" } else { "--user" };
        ask("systemctl", &[&[scope], arguments].concat())
    }

    fn active_state(&self, unit: &str) -> String {
        let state = self.systemctl(&["show", "--property=ActiveState", "--value", unit]);
        state.map_or("unknown".into(), |state| state.trim().to_owned())
    }
}

impl Manager for Systemd<'_> {
    fn paths(&self) -> Vec<PathBuf> {
        let folder = if self.system {
            "/etc/systemd/system".into()
        } else {
            self.user.config_folder().join("systemd/user")
        };
        vec![folder.join(SOCKET), folder.join(SERVICE)]
    }

    fn texts(&self, plan: &Plan) -> Result<Vec<String>> {
        let mut settings = vec![("ExecStart", command_line(plan)?)];
        if !self.system {
            let home = &self.user.home;
            let folder = one_line(home.path())?;
            settings.extend([
                ("Environment", quoted(&format!("SNO_HOME={folder}"))),
                ("EnvironmentFile", literal(&format!("-{folder}/snod.env"))),
                ("ListenStream", literal(one_line(&home.socket())?)),
            ]);
        }
        settings.extend(plan.tcp.map(|tcp| ("ListenStream", tcp.to_string())));
        let units = if self.system {
            SYSTEM_UNITS
        } else {
            USER_UNITS
        };
        Ok(units.map(|unit| with_settings(unit, &settings)).into())
    }

    fn is_reachable(&self) -> bool {
        self.systemctl(&["show", "--property=Version"]).is_ok()
    }

    fn start(&self) -> Result<()> {
        self.systemctl(&["enable", SOCKET, SERVICE])?;
        // A socket does not start while its service runs, and may have a new address.
        self.systemctl(&["stop", SOCKET, SERVICE])?;
        self.systemctl(&["start", SOCKET, SERVICE]).map(drop)
    }

    fn stop(&self) -> Result<()> {
        let paths = self.paths();
        let present = paths.iter().filter(|path| path.exists());
        let mut arguments = vec!["disable", "--now"];
        arguments.extend(present.filter_map(|path| path.file_name()?.to_str()));
        self.systemctl(&arguments).map(drop)
    }

    fn reload(&self) -> Result<()> {
        self.systemctl(&["daemon-reload"]).map(drop)
    }

    fn state(&self) -> State {
        match self.active_state(SERVICE).as_str() {
            "active" => State::Running,
            "inactive" if self.active_state(SOCKET) == "active" => State::Waiting,
            other => State::Down(format!("its state is {other}")),
        }
    }

    fn log_command(&self) -> String {
        let scope = if self.system { "" } else { "--user " };
        format!("journalctl {scope}-u {SERVICE}")
    }
}

/// `unit`, with the line of each key in `settings` replaced by one line for each of its values.
fn with_settings(unit: &str, settings: &[(&str, String)]) -> String {
    let replaced = |line: &str| {
        let key = line.split_once('=').map(|(key, _)| key);
        let values = settings.iter().filter(|(name, _)| Some(*name) == key);
        let lines = values.map(|(key, value)| format!("{key}={value}\n"));
        lines.reduce(|a, b| a + &b).unwrap_or(format!("{line}\n"))
    };
    unit.lines().map(replaced).collect()
}

fn command_line(plan: &Plan) -> Result<String> {
    if plan.program.contains(['"', '\'', '\\']) {
        return Err(Error::new(
            Code::BadArgument,
            format!(
                "systemd cannot run {}: the path has a quote or a backslash",
                plan.program
            ),
            "Set SNO_HOME to another folder, and run `sno mcp-install`.",
        ));
    }
    // Variables are expanded in the arguments, but not in the program's path.
    let arguments = plan.arguments.iter().map(|word| word.replace('$', "$$"));
    let words = [plan.program.clone()].into_iter().chain(arguments);
    Ok(words
        .map(|word| quoted(&word))
        .collect::<Vec<_>>()
        .join(" "))
}

fn literal(text: &str) -> String {
    text.replace('%', "%%")
}

fn quoted(word: &str) -> String {
    let word = literal(word);
    if !word.contains([' ', '"', '\'', '\\']) {
        return word;
    }
    format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""))
}
