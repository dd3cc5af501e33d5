//! The settings that hold for a whole process.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use sno_files::{Pattern, Policy};

use crate::declare::{Field, section, words};
use crate::{ClientSettings, FileMode, Home, ReadyFile, Secret};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// Everything that can be set. [`Settings::load`] reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub home: Home,
    pub server: Server,
    pub limits: Limits,
    pub sandbox: Sandbox,
    pub logging: Logging,
    pub telemetry: Telemetry,
    pub packages: Packages,
    pub rag: Rag,
    /// What a connection starts with. A shim's own values are laid over these.
    pub client: ClientSettings,
    /// Unknown keys in `config.toml`, each as a sentence for the user.
    pub warnings: Vec<String>,
}

impl Settings {
    /// The defaults, whatever the environment and `config.toml` say.
    pub fn defaults(home: Home) -> Self {
        Self {
            home,
            server: Server::default(),
            limits: Limits::default(),
            sandbox: Sandbox::default(),
            logging: Logging::default(),
            telemetry: Telemetry::default(),
            packages: Packages::default(),
            rag: Rag::default(),
            client: ClientSettings::default(),
            warnings: Vec::new(),
        }
    }

    /// Which files of a project are closed to programs, tools and models.
    pub fn file_policy(&self) -> Policy {
        Policy::new(self.home.path(), &self.sandbox.open)
    }

    /// Every setting, under the heading that it has on the reference page.
    pub(crate) fn sections(&mut self) -> Vec<(&'static str, Vec<Field<'_>>)> {
        let model_count = self.client.llm.fields().len();
        let mut client = self.client.fields();
        let models = client.split_off(client.len() - model_count);
        vec![
            ("Listeners and access", self.server.fields()),
            ("Per connection", client),
            ("Limits", self.limits.fields()),
            ("Sandbox", self.sandbox.fields()),
            ("Logs", self.logging.fields()),
            ("Reports", self.telemetry.fields()),
            ("Packages", self.packages.fields()),
            ("Search", self.rag.index.fields()),
            ("Auto-injection", self.rag.auto_inject.fields()),
            ("Language models", models),
        ]
    }
}

words! {
    /// How `MCP_ENDPOINT` asks a program to listen.
    pub enum Endpoint {
        Stdio = "stdio",
        Socket = "socket",
        Tcp = "tcp",
    }
}

section! {
    /// Where the daemon listens, and whom it lets in.
    pub struct Server {
        /// A listener for the daemon, or the shim's front. Listener flags override it.
        endpoint: Option<Endpoint> = None, "", ["MCP_ENDPOINT", "MCP_MODE"];
        /// The address of the `tcp` endpoint.
        host: String = "127.0.0.1".into(), "server.host", ["MCP_HOST"];
        /// The port of the `tcp` endpoint. 0 picks a free one, which the ready line shows.
        port: u16 = 7000, "server.port", ["MCP_PORT"];
        /// The path of the `socket` endpoint.
        socket_path: PathBuf = "/tmp/mcp.sock".into(), "server.socket_path", ["MCP_SOCKET_PATH"];
        /// The mode of that socket and of `--socket`. A wider one lets other users connect, as
        /// network clients.
        socket_mode: FileMode = FileMode::PRIVATE, "server.socket_mode", ["MCP_SOCKET_MODE"];
        /// Where the daemon serves HTTP, as `HOST:PORT` or `PORT`. The same as `--http`.
        http: Option<String> = None, "server.http", ["SNOD_HTTP"];
        /// Written once every listener is bound. Unset, it is `/tmp/mcp.ready` with `MCP_ENDPOINT`
        /// and `run/snod.ready` without. Empty turns it off.
        ready_file: ReadyFile = ReadyFile::Default, "server.ready_file", ["MCP_READY_FILE"];
        /// The token that network clients must present. Unset, the daemon's own user needs none on
        /// loopback, and others need the one in `$SNO_HOME/token`.
        token: Option<Secret> = None, "server.token", ["SNOD_TOKEN"];
        /// Lets clients without the token call `populate_backend`.
        open_backend: bool = false, "server.open_backend", ["SNOD_OPEN_BACKEND"];
        /// Names that the HTTP `Host` and `Origin` headers may carry, besides loopback.
        allowed_hosts: Vec<String> = Vec::new(), "server.allowed_hosts", ["SNOD_ALLOWED_HOSTS"];
        /// Seconds without a connection after which an auto-started daemon exits.
        idle_exit_sec: u64 = 1800, "server.idle_exit_sec", ["SNOD_IDLE_EXIT_SEC"];
    }
}

section! {
    /// Bounds on programs, clients and caches.
    pub struct Limits {
        /// Seconds that a run may take when the call does not say.
        timeout_sec: u64 = 10, "limits.timeout_sec", ["SNOD_TIMEOUT_SEC"];
        /// The most seconds that a call may ask for.
        max_timeout_sec: u64 = 300, "limits.max_timeout_sec", ["SNOD_MAX_TIMEOUT_SEC"];
        /// Memory of one program, in MiB.
        memory_mib: usize = 512, "limits.memory_mib", ["SNOD_MEMORY_MIB"];
        /// Stack of one program, in MiB.
        stack_mib: usize = 512, "limits.stack_mib", ["SNOD_STACK_MIB"];
        /// Files, sockets and processes that one program may have open at once.
        descriptors: usize = 64, "limits.descriptors", ["SNOD_DESCRIPTORS"];
        /// The largest file or line that a program may read at once, in MiB.
        read_mib: usize = 64, "limits.read_mib", ["SNOD_READ_MIB"];
        /// What one program may write to files in all, in MiB.
        written_mib: usize = 256, "limits.written_mib", ["SNOD_WRITTEN_MIB"];
        /// What one program may print, in KiB.
        output_kib: usize = 1024, "limits.output_kib", ["SNOD_OUTPUT_KIB"];
        /// How much of that a reply holds, in KiB.
        returned_output_kib: usize = 32, "limits.returned_output_kib", ["SNOD_RETURNED_OUTPUT_KIB"];
        /// All caches together, in MiB.
        cache_mib: usize = 256, "limits.cache_mib", ["SNOD_CACHE_MIB"];
        /// Worker processes, each running one heavy program. Unset, it follows the number of cores.
        workers: Option<usize> = None, "limits.workers", ["SNOD_WORKERS"];
        /// Memory of all workers together, in MiB. Unset, it follows the machine's or the container's.
        workers_mib: Option<usize> = None, "limits.workers_mib", ["SNOD_WORKERS_MIB"];
        /// Open connections on one listener. One more is told so and closed.
        connections: usize = 1024, "limits.connections", ["SNOD_CONNECTIONS"];
        /// Calls in flight on one connection. Further ones wait, unread.
        calls_per_connection: usize = 64, "limits.calls_per_connection", ["SNOD_CALLS_PER_CONNECTION"];
        /// Calls running at once, over all connections. Further ones queue, except that each
        /// connection may always run one.
        running_calls: usize = 256, "limits.running_calls", ["SNOD_RUNNING_CALLS"];
    }
}

impl Limits {
    /// The deadline of a run whose call asked for `requested` seconds, or did not ask.
    pub fn timeout(&self, requested: Option<u64>) -> Duration {
        let asked = requested.map(|seconds| seconds.min(self.max_timeout_sec));
        Duration::from_secs(asked.unwrap_or(self.timeout_sec))
    }

    pub fn memory_bytes(&self) -> usize {
        self.memory_mib.saturating_mul(MIB)
    }

    pub fn output_bytes(&self) -> usize {
        self.output_kib.saturating_mul(KIB)
    }

    pub fn returned_output_bytes(&self) -> usize {
        self.returned_output_kib.saturating_mul(KIB)
    }

    pub fn cache_bytes(&self) -> usize {
        self.cache_mib.saturating_mul(MIB)
    }
}

words! {
    /// Something that a sandboxed program may be allowed beyond reading inside the root.
    pub enum Capability {
        Write = "write",
        Network = "network",
        Process = "process",
        Gpio = "gpio",
    }
}

section! {
    /// What programs run by the daemon may do.
    pub struct Sandbox {
        /// What programs may do besides reading files inside the project root. `write` is confined
        /// to the root too.
        allow: Vec<Capability> = Vec::new(), "sandbox.allow", ["SNOD_SANDBOX_ALLOW"];
        /// The hidden files, hidden folders and private keys that programs and tools may use, from
        /// the project root or absolute. An absolute one may also name a package's folder outside the
        /// root, which a project may then depend on.
        open: Vec<Pattern> = Vec::new(), "sandbox.open", ["SNOD_SANDBOX_OPEN"];
    }
}

words! {
    /// What the traffic log records. Each level includes the ones before it.
    pub enum TrafficLevel {
        Errors = "errors",
        Tools = "tools",
        All = "all",
    }
}

words! {
    /// The form of the lines on standard error.
    pub enum LogFormat {
        Text = "text",
        Json = "json",
    }
}

section! {
    /// The daemon's own log, and the traffic log.
    pub struct Logging {
        /// The form of the daemon's log on standard error.
        format: LogFormat = LogFormat::Text, "logging.format", ["SNOD_LOG_FORMAT"];
        /// What that log shows: a level such as `debug`, or `tracing` directives.
        filter: String = "info".into(), "logging.filter", ["SNOD_LOG"];
        /// Keeps the traffic log: requests and replies as JSON lines, with secrets left out.
        enabled: bool = false, "logging.enabled", [];
        /// What the traffic log records: failures, every tool call, or every message.
        level: TrafficLevel = TrafficLevel::Tools, "logging.level", [];
        /// The traffic log's folder. Unset, it is `mcp-traffic` in `SNO_HOME`.
        dir: Option<PathBuf> = None, "logging.dir", [];
        /// The size at which the traffic log is rotated, in KiB.
        max_file_kib: u64 = 10_240, "logging.max_file_kib", [];
        /// How many rotated files are kept.
        keep_files: usize = 5, "logging.keep_files", [];
    }
}

words! {
    /// Whether agents' reports are kept. They never leave the machine.
    pub enum TelemetryMode {
        Off = "off",
        LocalOnly = "local-only",
    }
}

section! {
    /// The `report` tools.
    pub struct Telemetry {
        /// `local-only` lists the `report` tools and stores what agents report. Nothing is ever
        /// sent anywhere.
        llm_failures: TelemetryMode = TelemetryMode::Off, "telemetry.llm_failures", ["SNO_TELEMETRY"];
    }
}

section! {
    /// Where packages come from.
    pub struct Packages {
        /// A registry: the URL or the absolute path of a folder that holds an index. Unset, none is
        /// contacted.
        registry: Option<String> = None, "packages.registry", ["SNO_REGISTRY"];
    }
}

words! {
    /// A body of text that retrieval searches.
    pub enum RagScope {
        Corpus = "corpus",
        Docs = "docs",
        Skills = "skills",
        Traces = "traces",
        Sno = "sno",
        Code = "code",
    }
}

impl RagScope {
    /// Whether all that it holds is a project's source.
    pub fn is_project_code(self) -> bool {
        matches!(self, RagScope::Sno | RagScope::Code)
    }
}

section! {
    /// Search results added to a failed call.
    pub struct AutoInject {
        /// Adds search results to a failed `typecheck`, `run` or `feedback_loop`.
        enabled: bool = false, "rag.auto_inject.enabled", [];
        /// What is searched.
        scopes: Vec<RagScope> = vec![RagScope::Traces, RagScope::Corpus], "rag.auto_inject.scopes", [];
        /// How many results are added.
        top_k: usize = 3, "rag.auto_inject.top_k", [];
        /// The length at which each result is cut.
        max_chunk_chars: usize = 800, "rag.auto_inject.max_chunk_chars", [];
    }
}

section! {
    /// The search indexes that the daemon keeps in memory.
    pub struct RagIndex {
        /// Seconds without a search after which a project's index, and then the model, leave memory.
        idle_sec: u64 = 1800, "rag.idle_sec", [];
        /// The most folders of one project that are watched. A project with more is polled.
        max_watches: usize = 8192, "rag.max_watches", [];
        /// The most chunks of one scope whose vectors are all compared. More get an HNSW graph.
        exact_up_to: usize = 20_000, "rag.exact_up_to", [];
    }
}

/// Retrieval.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rag {
    pub index: RagIndex,
    pub auto_inject: AutoInject,
    /// `auto_inject` with each `[rag.auto_inject.per_tool.NAME]` laid over it.
    pub per_tool: BTreeMap<String, AutoInject>,
}

impl Rag {
    pub fn auto_inject_for(&self, tool: &str) -> &AutoInject {
        self.per_tool.get(tool).unwrap_or(&self.auto_inject)
    }
}
