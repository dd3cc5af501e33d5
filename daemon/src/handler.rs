//! The daemon as one connection sees it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use sno_config::{Environment, Root, RootSource};
use sno_syntax::Code;
use sno_transports::control::{Control, Hello, Welcome};
use sno_transports::service::{
    Cancel, Exchange, Handler, PlainAccess, Prompt, Resource, ResourceText, RootsAnswer, ToolInfo,
    ToolReply, ToolStatus, Transport, Watch,
};
use sno_transports::{VERSION, lock};

use crate::daemon::Daemon;
use crate::roots::Roots;
use crate::session::Session;
use crate::status::{ClientGuard, Status};
use crate::tool::{Call, Client, ToolError};
use crate::tools::{schemas, search};
use crate::{registry, resources};

const BACKEND_METHOD: &str = "populate_backend";
const MAX_SESSION_ID_BYTES: usize = 128;

pub struct Connected {
    number: u64,
    daemon: Arc<Daemon>,
    transport: Transport,
    session: Arc<Session>,
    view: Mutex<Arc<View>>,
}

/// What is known of the client. A call keeps the view that it started with.
struct View {
    client: Client,
    /// The root before the client listed any. A network client's tools get it only if it was asked for.
    chosen_root: Option<Root>,
    _counted: ClientGuard,
}

impl View {
    fn new(
        daemon: &Daemon,
        transport: Transport,
        client: Client,
        chosen_root: Option<Root>,
    ) -> Arc<Self> {
        search::connected(&daemon.shared, &client);
        Arc::new(Self {
            _counted: daemon.metrics.count_client(transport, &client),
            client,
            chosen_root,
        })
    }
}

impl Connected {
    pub fn new(daemon: Arc<Daemon>, transport: Transport, local: bool) -> Self {
        let client = Client {
            roots: starting_roots(daemon.root.as_ref(), local),
            settings: daemon.shared.settings.client.clone(),
            local,
        };
        static CONNECTIONS: AtomicU64 = AtomicU64::new(0);
        let view = Mutex::new(View::new(&daemon, transport, client, daemon.root.clone()));
        Self {
            number: CONNECTIONS.fetch_add(1, Ordering::Relaxed),
            daemon,
            transport,
            session: Arc::new(Session::new()),
            view,
        }
    }

    fn view(&self) -> Arc<View> {
        Arc::clone(&lock(&self.view))
    }

    fn set_view(&self, client: Client, root: Option<Root>) {
        *lock(&self.view) = View::new(&self.daemon, self.transport, client, root);
    }

    fn call<'a>(
        &'a self,
        client: &'a Client,
        session: &'a Arc<Session>,
        watch: Watch<'a>,
    ) -> Call<'a> {
        Call {
            shared: &self.daemon.shared,
            client,
            session,
            connection: self.number,
            focus: None,
            cancel: watch.cancel,
            progress: watch.progress,
        }
    }

    /// For work that is too short to cancel or to report on.
    fn briefly<T>(&self, work: impl FnOnce(&Call) -> T) -> T {
        let watch = Watch {
            cancel: &Cancel::default(),
            progress: &|_| {},
        };
        work(&self.call(&self.view().client, &self.session, watch))
    }

    fn session_named(&self, client: &Client, id: Option<Value>) -> Result<Arc<Session>, ToolError> {
        let id = match id {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(id)) => id,
            Some(other) => other.to_string(),
        };
        match id.len() {
            0 => Ok(Arc::clone(&self.session)),
            1..=MAX_SESSION_ID_BYTES => Ok(self.daemon.shared.sessions.get(client, &id)),
            _ => Err(ToolError::off_schema(
                format!("Argument `session_id` is longer than {MAX_SESSION_ID_BYTES} bytes"),
                "Pass the one that session_info gave, or leave it out.".into(),
            )),
        }
    }

    fn greet(&self, hello: Hello) -> Result<Value, String> {
        let environment = Environment::new(hello.variables, hello.working_directory);
        let settings = self
            .daemon
            .shared
            .settings
            .client
            .overlaid(&environment)
            .map_err(|error| error.to_string())?;
        let source = if hello.root_was_asked {
            RootSource::Asked
        } else {
            RootSource::WorkingDirectory
        };
        let mut root = hello.root.map(|path| Root {
            path: path.canonicalize().unwrap_or(path),
            source,
        });
        let local = hello.front.is_none();
        if !local {
            root = self
                .daemon
                .root
                .clone()
                .filter(|root| root.source == RootSource::Asked)
                .or(root);
        }
        self.set_view(
            Client {
                roots: starting_roots(root.as_ref(), local),
                settings,
                local,
            },
            root,
        );
        let making_way = hello.may_replace && self.daemon.make_way_for(&hello.version);
        Ok(json!(Welcome {
            version: VERSION.into(),
            making_way
        }))
    }
}

fn starting_roots(chosen: Option<&Root>, local: bool) -> Roots {
    let usable = chosen.filter(|root| local || root.source == RootSource::Asked);
    Roots::of(usable.map(|root| root.path.clone()))
}

fn plain_method(name: &str) -> Option<&'static str> {
    schemas::READ_ONLY
        .iter()
        .copied()
        .chain([BACKEND_METHOD])
        .find(|method| *method == name)
}

impl Handler for Connected {
    fn instructions(&self) -> &'static str {
        resources::INSTRUCTIONS
    }

    fn tools(&self) -> Vec<&ToolInfo> {
        self.daemon
            .registry
            .tools(&self.daemon.shared, &self.view().client)
    }

    fn call_tool(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        watch: Watch,
    ) -> Option<ToolReply> {
        let (group, tool) = self.daemon.registry.find(name)?;
        let client = &self.view().client;
        let session = match self.session_named(client, arguments.shift_remove("session_id")) {
            Ok(session) => session,
            Err(error) => return Some(error.into_answer().reply),
        };
        let (_running, started) = (self.daemon.metrics.begin_call(), Instant::now());
        let mut answer = registry::call_tool(tool, &self.call(client, &session, watch), arguments);
        client.roots.add_notes(group.name, &mut answer);
        if !watch.cancel.is_cancelled() {
            let elapsed = started.elapsed();
            let code = answer
                .first_error
                .as_ref()
                .map_or(Code::Failed.as_str(), |error| error.code_name());
            let failure = (answer.reply.outcome != ToolStatus::Success).then_some(code);
            self.daemon.metrics.record(tool.info.name, elapsed, failure);
            session.record(group.name, tool.info.name, &answer, elapsed);
        }
        Some(answer.reply)
    }

    fn resources(&self) -> Vec<Resource> {
        self.briefly(|call| self.daemon.registry.resources(call))
    }

    fn read_resource(&self, uri: &str) -> Option<ResourceText> {
        self.briefly(|call| self.daemon.registry.read_resource(call, uri))
    }

    fn prompts(&self) -> Vec<Prompt> {
        resources::prompts()
    }

    /// These methods read only the schema folders, so the working directory will do as a root for
    /// a network client too.
    fn plain(&self, method: &str, params: Option<&RawValue>, watch: Watch) -> Value {
        let view = self.view();
        let mut client = view.client.clone();
        if !client.local {
            client.roots = Roots::of(view.chosen_root.iter().map(|root| root.path.clone()));
        }
        let (_running, started) = (self.daemon.metrics.begin_call(), Instant::now());
        let result = schemas::plain(&self.call(&client, &self.session, watch), method, params);
        if let Some(method) = plain_method(method) {
            self.daemon
                .metrics
                .record(method, started.elapsed(), result["reason"].as_str());
        }
        result
    }

    fn plain_access(&self, method: &str) -> PlainAccess {
        match plain_method(method) {
            Some(BACKEND_METHOD) => PlainAccess::Backend,
            Some(_) => PlainAccess::ReadOnly,
            None => PlainAccess::Unknown,
        }
    }

    fn control(&self, control: Control) -> Result<Value, String> {
        match control {
            Control::Hello(hello) => self.greet(*hello),
            Control::Status => Ok(json!(Status::of(&self.daemon))),
            Control::Stop => {
                self.daemon.stop_requested.notify_one();
                Ok(json!({"pid": std::process::id()}))
            }
        }
    }

    fn wants_roots(&self) -> bool {
        let view = self.view();
        view.client.local
            && view
                .chosen_root
                .as_ref()
                .is_none_or(|root| root.source != RootSource::Asked)
    }

    fn set_roots(&self, answer: RootsAnswer) {
        let view = self.view();
        let roots = match answer {
            RootsAnswer::Listed(addresses) if addresses.is_empty() => {
                starting_roots(view.chosen_root.as_ref(), view.client.local)
            }
            RootsAnswer::Listed(addresses) => {
                Roots::offered(&addresses, &Environment::of_process())
            }
            RootsAnswer::Unusable(answer) => view.client.roots.without_list(Some(&answer)),
            RootsAnswer::Late => view.client.roots.without_list(None),
        };
        let client = Client {
            roots,
            ..view.client.clone()
        };
        self.set_view(client, view.chosen_root.clone());
    }

    fn observe(&self, exchange: &Exchange) {
        let is_call = exchange.method == "tools/call" || plain_method(exchange.method).is_some();
        self.daemon
            .traffic
            .record(exchange, is_call, &self.view().client, &self.session.id);
    }
}
