//! Disks that refuse to be written.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use sno_tests::{Fixture, program};

use crate::{NOBODY, finish};

/// Stops a daemon that the fixture cannot find by itself.
pub struct StopOnDrop(pub Command);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        let _ = self.0.arg("stop").output();
    }
}

/// One of our programs, for which a write fails once a file has this many blocks of 512 bytes.
pub fn with_room_for(blocks: u32, fixture: &Fixture, name: &str) -> Command {
    let mut shell = fixture.other_command("sh");
    let script = format!("trap '' XFSZ; ulimit -S -f {blocks}; exec \"$0\" \"$@\"");
    shell.args(["-c", &script]).arg(program(name));
    shell
}

/// Keeps a fixture's `SNO_HOME` read-only. No mode binds root, so root hands the fixture and the
/// programs to another user.
pub struct ReadOnlyHome<'a> {
    fixture: &'a Fixture,
    owner: Option<u32>,
}

impl<'a> ReadOnlyHome<'a> {
    pub fn of(fixture: &'a Fixture) -> Self {
        let owner = rustix::process::geteuid().is_root().then_some(NOBODY);
        if let Some(owner) = owner {
            let mut chown = Command::new("chown");
            assert_eq!(
                finish(chown.args(["-R", &owner.to_string()]).arg(fixture.folder())).0,
                0
            );
        }
        assert_eq!(
            finish(
                Command::new("chmod")
                    .args(["-R", "a-w"])
                    .arg(fixture.home())
            )
            .0,
            0
        );
        Self { fixture, owner }
    }

    pub fn command(&self, name: &str) -> Command {
        let copy = self.fixture.folder().join(format!("bin/{name}"));
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        for name in ["sno", name] {
            let copy = copy.with_file_name(name);
            if !copy.exists() && fs::hard_link(program(name), &copy).is_err() {
                copy_program(name, &copy);
            }
        }
        let mut command = self.fixture.other_command(copy);
        self.owner.map(|user| command.uid(user));
        command
    }
}

impl Drop for ReadOnlyHome<'_> {
    fn drop(&mut self) {
        let _ = Command::new("chmod")
            .args(["-R", "u+w"])
            .arg(self.fixture.home())
            .output();
    }
}

/// By another process: a file that this one had open for writing could be too busy to run.
pub fn copy_program(name: &str, to: &std::path::Path) {
    assert_eq!(finish(Command::new("cp").arg(program(name)).arg(to)).0, 0);
}
