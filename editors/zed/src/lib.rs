//! Tells Zed how to start `sno lsp`. Zed starts no server that an extension does not declare.

use zed_extension_api::{self as zed, Command, LanguageServerId, Worktree};

struct Synoema;

impl zed::Extension for Synoema {
    fn new() -> Self {
        Synoema
    }

    /// Zed does not ask if the setting `lsp.sno.binary.path` names a program.
    fn language_server_command(
        &mut self,
        _: &LanguageServerId,
        worktree: &Worktree,
    ) -> zed::Result<Command> {
        let env = worktree.shell_env();
        let mut places = vec!["sno".to_owned()];
        for (variable, below) in [("SNO_HOME", "bin/sno"), ("HOME", ".sno/bin/sno")] {
            if let Some((_, folder)) = env.iter().find(|(name, _)| name == variable) {
                places.push(format!("{folder}/{below}"));
            }
        }
        let command = places
            .iter()
            .find_map(|place| worktree.which(place))
            .ok_or(
                "The sno program is not on PATH, in $SNO_HOME/bin or in ~/.sno/bin. \
             Install it with snod's install.sh, or set lsp.sno.binary.",
            )?;
        let args = vec!["lsp".to_owned()];
        Ok(Command { command, args, env })
    }
}

zed::register_extension!(Synoema);
