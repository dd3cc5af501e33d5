//! A case that drives the real programs, in a fixture of its own. It is a list of steps:
//!
//! | Step | Does |
//! |---|---|
//! | `> PATH` | Writes the lines below it to a file of the project |
//! | `$ COMMAND` | Runs a shell command, and shows what it printed |
//! | `@ TOOL JSON` | Calls a tool, and shows its result |
//! | `! ANSWER` | Starts a server at `$MODEL`: `text TEXT`, `cut TEXT`, `silence` or `STATUS BODY` |
//!
//! A command also has `$FILES`, the address at which the project is served, and `$CLOSED`, at which
//! nobody listens.

use std::fmt::Write;
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use serde_json::Value;
use sno_tests::commands::Ended;
use sno_tests::{Answer, Client, Fixture, FolderServer, ScriptedModel};

pub fn is_script(case: &str) -> bool {
    ["> ", "$ ", "@ ", "! "]
        .iter()
        .any(|mark| case.starts_with(mark))
}

/// The steps, each with what it gave.
pub fn run(case: &str) -> String {
    let mut steps: Vec<String> = Vec::new();
    for line in case.split_inclusive('\n') {
        match steps.last_mut() {
            Some(step) if !is_script(line) => *step += line,
            _ => steps.push(line.to_owned()),
        }
    }
    let mut session = Session::new();
    let mut transcript = String::new();
    for step in steps {
        let output = session.perform(&step);
        transcript += &step;
        transcript += &session.redact(output);
    }
    transcript
}

struct Session {
    /// Dropped before the fixture, which stops the daemon.
    client: Option<Client>,
    model: Option<ScriptedModel>,
    files: FolderServer,
    /// The near end of a connection holds its port, and listens to nobody.
    connection: (TcpStream, TcpListener),
    fixture: Fixture,
}

impl Session {
    fn new() -> Session {
        let fixture = Fixture::new();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let near_end = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        Session {
            client: None,
            model: None,
            files: FolderServer::start(fixture.root().to_owned()),
            connection: (near_end, listener),
            fixture,
        }
    }

    fn perform(&mut self, step: &str) -> String {
        let (line, below) = step.split_once('\n').unwrap();
        match line.split_at(2) {
            ("$ ", command) => return self.shell(command),
            ("@ ", call) => return self.call(call),
            ("! ", answer) => self.model = Some(ScriptedModel::start([parse_answer(answer)])),
            (_, path) => drop(self.fixture.write(path, below)),
        }
        String::new()
    }

    /// What differs from run to run, each with the variable that holds it.
    fn variables(&self) -> Vec<(&'static str, String)> {
        let closed = self.connection.0.local_addr().unwrap();
        let programs = sno_tests::program("sno");
        let text = |path: &Path| path.to_str().unwrap().to_owned();
        let mut variables = vec![
            ("CLOSED", format!("http://{closed}")),
            ("FILES", self.files.url()),
            ("PROGRAMS", text(programs.parent().unwrap())),
            ("FIXTURE", text(self.fixture.folder())),
        ];
        if let Some(model) = &self.model {
            variables.push(("MODEL", model.url.clone()));
        }
        variables
    }

    fn redact(&self, mut output: String) -> String {
        let mut variables = self.variables();
        // One port's digits may start another's.
        variables.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        for (name, value) in variables {
            output = output.replace(&value, &format!("${name}"));
        }
        // How many calls fill the stack depends on the processor.
        if output.contains("[stack_overflow]") {
            let parts = output.split(" times");
            let parts = parts.map(|part| part.trim_end_matches(|c: char| c.is_ascii_digit()));
            output = parts.collect::<Vec<_>>().join("many times");
        }
        output
    }

    fn shell(&self, command: &str) -> String {
        // The two addresses keep a mistaken case from reaching the real services.
        let script = format!(
            "export PATH=$PROGRAMS:$PATH ANTHROPIC_BASE_URL=$CLOSED HF_ENDPOINT=$CLOSED
             exec 2>&1
             {command}"
        );
        let mut shell = self.fixture.other_command("sh");
        let ended = Ended::of(shell.envs(self.variables()).args(["-c", &script]), "");
        let mut output = ended.stdout;
        if ended.status != 0 {
            writeln!(output, "[exit status {}]", ended.status).unwrap();
        }
        output
    }

    fn call(&mut self, call: &str) -> String {
        let (tool, arguments) = call.split_once(' ').unwrap();
        let mut shim = self.fixture.command("synoema-mcp");
        if let Some(model) = &self.model {
            shim.env("SYN_BACKEND_URL", &model.url);
        }
        let client = self
            .client
            .get_or_insert_with(|| Client::spawn(&mut shim).initialized());
        let mut result = client
            .call(tool, serde_json::from_str(arguments).unwrap())
            .structured;
        remove_timings(&mut result);
        format!("{result:#}\n")
    }
}

fn remove_timings(result: &mut Value) {
    if let Value::Object(fields) = result {
        fields.retain(|name, _| !name.starts_with("duration_"));
        fields.values_mut().for_each(remove_timings);
    }
}

fn parse_answer(answer: &str) -> Answer {
    match answer.split_once(' ').unwrap_or((answer, "")) {
        ("text", text) => Answer::Text(text.to_owned()),
        ("cut", text) => Answer::Cut(text.to_owned()),
        ("silence", _) => Answer::Silence,
        (status, body) => {
            let no_retry = "x-should-retry: false\r\n";
            Answer::Http(status.parse().unwrap(), no_retry, body.to_owned())
        }
    }
}
