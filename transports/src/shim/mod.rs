//! `synoema-mcp`: frames, guards and forwards, starts the daemon when none runs, and outlives it.
//!
//! One is started for every IDE window, so it uses plain threads and no runtime: one thread
//! carries requests to the daemon, and one carries replies back.

mod conversation;
mod front;
mod launch;
mod link;
mod relay;

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sno_config::{ClientSettings, Endpoint, Environment, Root, RootSource, SettingError, Settings};
use sno_platform::signals;
use sno_platform::stdio::{self, Stream};

use crate::access::Gate;
use crate::client::{Address, Client};
use crate::control::{self, Hello, Welcome};
use crate::{DRAIN_LIMIT, VERSION, ready};
use conversation::Conversation;
use relay::Relay;

/// How often a connection is tried while one daemon gives way to another.
const CONNECT_ATTEMPTS: usize = 4;

/// The shim's flags.
#[derive(Default)]
pub struct Options {
    pub root: Option<PathBuf>,
    pub tools: Option<String>,
    /// A daemon to use in place of the per-user one.
    pub connect: Option<Address>,
    /// Serves stdio whatever `MCP_ENDPOINT` says.
    pub force_stdio: bool,
}

pub struct Shim {
    settings: Settings,
    hello: Hello,
    remote: Option<Address>,
    links: link::Links,
    stopping: AtomicBool,
}

impl Shim {
    pub fn new(options: Options) -> Result<Self, SettingError> {
        let mut environment = Environment::of_process();
        if let Some(tools) = &options.tools {
            environment.set("SNO_TOOLS", tools);
        }
        let mut settings = Settings::load_from(&environment).map_err(|mut error| {
            if let SettingError::Invalid { name, .. } = &mut error
                && name == "SNO_TOOLS"
                && options.tools.is_some()
            {
                *name = "--tools".into();
            }
            error
        })?;
        if options.force_stdio {
            settings
                .server
                .endpoint
                .take_if(|endpoint| *endpoint != Endpoint::Stdio);
        }
        for warning in &settings.warnings {
            log(format_args!(
                "mcp:warning reason=unknown_setting detail={warning}"
            ));
        }
        if matches!(options.connect, Some(Address::Tcp(_)))
            && (options.root.is_some() || options.tools.is_some())
        {
            log(format_args!(
                "mcp:warning reason=flag_ignored detail=over TCP, the daemon's own root and tool groups apply"
            ));
        }
        let root = Root::choose(options.root.as_deref(), &environment)?;
        let mut variables = ClientSettings::variables_in(&environment);
        variables.extend(
            environment
                .get("HOME")
                .map(|home| ("HOME".into(), home.into())),
        );
        // JSON cannot carry a path that is not UTF-8.
        let is_text = |path: &PathBuf| path.to_str().is_some();
        let hello = Hello {
            version: VERSION.into(),
            may_replace: false,
            root_was_asked: root
                .as_ref()
                .is_some_and(|root| root.source == RootSource::Asked),
            root: root.map(|root| root.path).filter(is_text),
            working_directory: Some(environment.working_directory().to_owned())
                .filter(is_text)
                .unwrap_or_default(),
            variables,
            front: None,
        };
        Ok(Self {
            settings,
            hello,
            remote: options.connect,
            links: link::Links::default(),
            stopping: AtomicBool::new(false),
        })
    }

    /// Makes a real round trip, starting the daemon if need be, and describes the outcome.
    pub fn health(&self) -> io::Result<Value> {
        let tools = self
            .connect(None, &Conversation::default())?
            .request("tools/list", &json!({}))?;
        let count = tools["tools"].as_array().map_or(0, Vec::len);
        Ok(json!({"status": "ok", "version": VERSION, "tools": count}))
    }

    /// Serves until the input ends or a signal comes.
    pub fn serve(self) -> ExitCode {
        let shim = Arc::new(self);
        shim.run().unwrap_or_else(|error| {
            log(format_args!("mcp:error reason=bind_failed detail={error}"));
            ExitCode::FAILURE
        })
    }

    fn run(self: &Arc<Self>) -> io::Result<ExitCode> {
        let (finish, finished) = mpsc::channel();
        let signalled = finish.clone();
        signals::on_stop(move || {
            let _ = signalled.send(true);
        })?;
        let (listener, _socket_file) = self.bind_front()?;
        let gate_of = |listener| Gate::of_listener(listener, &self.settings);
        let (gate, made_token) = listener.as_ref().map(gate_of).unzip();
        log(format_args!(
            "mcp:ready {} timestamp={}",
            front::describe(listener.as_ref()),
            ready::timestamp()
        ));
        match made_token.flatten() {
            Some(Ok(path)) => log(format_args!("mcp:token path={}", path.display())),
            Some(Err(error)) => log(format_args!("mcp:warning reason=no_token detail={error}")),
            None => {}
        }
        let ready_file = ready::path(&self.settings.server)
            .map(|path| ready::write(&path))
            .transpose()?;
        let shim = Arc::clone(self);
        match gate.zip(listener) {
            Some((gate, listener)) => spawn("accept", move || shim.accept_from(&listener, &gate))?,
            None => {
                stdio::make_blocking();
                let input = Stream::stdin()?;
                let output = Stream::stdout()?;
                spawn("requests", move || {
                    let _ = finish.send(Relay::new(&shim, None, output).run(input));
                })?;
            }
        }
        let succeeded = finished.recv().unwrap_or(false);
        drop(ready_file);
        self.drain();
        log(format_args!(
            "mcp:shutdown timestamp={}",
            ready::timestamp()
        ));
        Ok(if succeeded {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    fn drain(&self) {
        self.stopping.store(true, Ordering::Relaxed);
        let deadline = Instant::now() + DRAIN_LIMIT;
        while self.links.owe_replies() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// A connection to the daemon that is ready for the client's next message.
    fn connect(&self, gate: Option<&Gate>, conversation: &Conversation) -> io::Result<Client> {
        // Only once: the `snod` that gets started may itself be the older one.
        let mut may_replace = self.remote.is_none();
        let mut attempts = 1;
        loop {
            let mut daemon = match &self.remote {
                Some(address) => Client::connect(address)?,
                None => launch::connect(&self.settings.home)?,
            };
            let greeted = self.greet(&mut daemon, gate, &mut may_replace);
            match greeted.and_then(|()| conversation.replay(&mut daemon)) {
                Err(error) if attempts < CONNECT_ATTEMPTS && is_hang_up(&error) => attempts += 1,
                outcome => return outcome.map(|()| daemon),
            }
        }
    }

    /// For a daemon of this user's that cannot tell who connects. If it is another daemon after
    /// all, the client's own requests are refused, with the remedy.
    fn offer_made_token(&self, daemon: &mut Client) {
        if daemon.may_be_own()
            && let Ok(token) = crate::token::read(&self.settings.home)
        {
            let _ = daemon.ping(Some(&token));
        }
    }

    fn greet(
        &self,
        daemon: &mut Client,
        gate: Option<&Gate>,
        may_replace: &mut bool,
    ) -> io::Result<()> {
        if !daemon.is_local() {
            // A front's clients present the token themselves: ours would let them all in.
            let token = self
                .settings
                .server
                .token
                .as_ref()
                .filter(|_| gate.is_none());
            if gate.is_some_and(|gate| !gate.admits(None)) {
                return Err(io::Error::other(
                    "this client needs a token, and a front that checks one must run beside its daemon, without --connect",
                ));
            }
            daemon.ping(token.map(|token| token.expose()))?;
            if token.is_none() {
                self.offer_made_token(daemon);
            }
            return Ok(());
        }
        let hello = Hello {
            may_replace: *may_replace,
            front: gate.cloned(),
            ..self.hello.clone()
        };
        let welcome: Welcome = serde_json::from_value(daemon.request(control::HELLO, &hello)?)?;
        if welcome.making_way {
            *may_replace = false;
            daemon.wait_until_closed();
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }
}

fn is_hang_up(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new()
        .name(name.into())
        .spawn(work)
        .map(drop)
}

/// Writes one line to standard error, which may well be closed.
pub fn log(line: fmt::Arguments) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}
