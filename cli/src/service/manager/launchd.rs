//! The launchd agent of `systemd/`, with this machine's paths.

use std::path::PathBuf;

use super::{Manager, Plan, State, ask, one_line};
use crate::service::{Result, User};

const LABEL: &str = "local.snod";
const PLIST: &str = include_str!("../../../../systemd/local.snod.plist");

pub struct Launchd<'a> {
    pub user: &'a User,
}

impl Launchd<'_> {
    fn path(&self) -> PathBuf {
        let name = format!("Library/LaunchAgents/{LABEL}.plist");
        self.user.folder.join(name)
    }
}

fn domain() -> String {
    format!("gui/{}", sno_platform::user::login_id())
}

fn about_agent(verb: &str) -> Result<String> {
    ask("launchctl", &[verb, &format!("{}/{LABEL}", domain())])
}

impl Manager for Launchd<'_> {
    fn paths(&self) -> Vec<PathBuf> {
        vec![self.path()]
    }

    fn texts(&self, plan: &Plan) -> Result<Vec<String>> {
        let mut words = vec![plan.program.clone()];
        words.extend(plan.arguments.iter().cloned());
        words.extend(
            plan.tcp
                .iter()
                .flat_map(|tcp| ["--tcp".into(), tcp.to_string()]),
        );
        let words: Vec<String> = words.iter().map(|word| string(word)).collect();
        let words = words.join("\n    ");
        let home = string(one_line(self.user.home.path())?);
        let log = string(one_line(&self.user.home.log_file())?);
        // The file's only array is the command line.
        let before = PLIST.split("<array>").next().unwrap_or_default();
        let after = PLIST.rsplit("</array>").next().unwrap_or_default();
        Ok(vec![format!(
            "{before}<array>
    {words}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    <key>SNO_HOME</key>
    {home}
  </dict>
  <key>StandardErrorPath</key>
  {log}{after}"
        )])
    }

    fn is_reachable(&self) -> bool {
        ask("launchctl", &["print", &domain()]).is_ok()
    }

    fn start(&self) -> Result<()> {
        self.stop()?;
        about_agent("enable")?;
        ask(
            "launchctl",
            &["bootstrap", &domain(), one_line(&self.path())?],
        )
        .map(drop)
    }

    fn stop(&self) -> Result<()> {
        if about_agent("print").is_ok() {
            about_agent("bootout")?;
            // That returns before the daemon has drained, and until then the label is taken.
            let _ = snod::life::commands::stop(&self.user.home);
        }
        Ok(())
    }

    /// launchd reads the file each time that the agent is started.
    fn reload(&self) -> Result<()> {
        Ok(())
    }

    fn state(&self) -> State {
        match about_agent("print") {
            Ok(report) if report.contains("state = running") => State::Running,
            Ok(_) => State::Down("it has stopped".into()),
            Err(_) => State::Down("it is not loaded".into()),
        }
    }

    fn log_command(&self) -> String {
        format!("tail {}", self.user.home.log_file().display())
    }
}

fn string(text: &str) -> String {
    let text = text.replace('&', "&amp;");
    format!(
        "<string>{}</string>",
        text.replace('<', "&lt;").replace('>', "&gt;")
    )
}
