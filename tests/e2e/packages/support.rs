//! Running `sno`, and making packages.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use sno_tests::Fixture;
pub use sno_tests::FolderServer;

pub trait Sno {
    fn output(&self, arguments: &str) -> Output;

    /// What a command that must succeed prints.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let output = self.output(arguments);
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "{stdout}{}",
            String::from_utf8_lossy(&output.stderr)
        );
        stdout
    }

    /// The errors of a command that must fail, the last of which must have this code.
    #[track_caller]
    fn refused(&self, arguments: &str, code: &str) -> String {
        let output = self.output(&format!("--errors json {arguments}"));
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success(), "{arguments} succeeded");
        let last: Value = serde_json::from_str(errors.lines().last().unwrap()).unwrap();
        assert_eq!(last["code"], code, "{errors}");
        errors
    }
}

impl Sno for Fixture {
    fn output(&self, arguments: &str) -> Output {
        self.command("sno")
            .args(arguments.split(' '))
            .output()
            .unwrap()
    }
}

/// A server that printed its port, and ends when this is dropped.
pub struct Listening {
    pub child: Child,
    pub port: u16,
}

impl Listening {
    pub fn start(command: &mut Command) -> Listening {
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = Listening {
            child: command.spawn().unwrap(),
            port: 0,
        };
        let mut line = String::new();
        let output = server.child.stdout.as_mut().unwrap();
        BufReader::new(output).read_line(&mut line).unwrap();
        let port = line.trim().parse();
        server.port = port.unwrap_or_else(|_| panic!("{line}{}", server.stop()));
        server
    }

    /// Gives what it wrote to standard error.
    pub fn stop(&mut self) -> String {
        let _ = self.child.kill();
        let _ = self.child.wait();
        let mut said = String::new();
        let errors = self.child.stderr.as_mut().unwrap();
        let _ = errors.read_to_string(&mut said);
        said
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Writes a package beside the project, and gives its relative path. `more` ends its manifest.
pub fn package(fixture: &Fixture, id: &str, more: &str, source: &str) -> String {
    let (name, version) = id.split_once('@').unwrap();
    let folder = format!("../{name}-{version}");
    let manifest = format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\n{more}\n");
    fixture.write(format!("{folder}/sno.toml"), manifest);
    fixture.write(format!("{folder}/lib.sno"), source);
    folder
}

/// Everything in the store's folder, hidden entries included.
pub fn stored(fixture: &Fixture) -> Vec<String> {
    let entries = fs::read_dir(fixture.home().join("packages"))
        .into_iter()
        .flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

pub fn use_registry(fixture: &Fixture, location: &str) {
    fixture.configure(&format!("[packages]\nregistry = {location:?}\n"));
}
