//! The settings that a shim brings along, which hold for its connection only.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::declare::{section, words};
use crate::load::apply_environment;
use crate::{Environment, GivenPath, Llm, SettingError};

words! {
    /// A set of tools that is listed or left out as a whole.
    pub enum ToolGroup {
        Language = "language",
        Files = "files",
        Sounio = "sounio",
        Dev = "dev",
        Search = "search",
        Session = "session",
        Packages = "packages",
        Report = "report",
        Rules = "rules",
        Schemas = "schemas",
    }
}

section! {
    /// What may differ between two connections to one daemon.
    pub struct ClientSettings {
        /// The tool groups to list. Unset, it is every group that can work here. The same as
        /// `--tools`.
        tools: Option<Vec<ToolGroup>> = None, "tools.groups", ["SNO_TOOLS"];
        /// Writes all of this connection's traffic to the traffic log.
        log_all_traffic: bool = false, "", ["SYNOEMA_MCP_TRAFFIC"];
        /// Keeps this project's search index current.
        rag_watch: bool = false, "rag.watch", ["SNO_RAG_WATCH"];
        /// The folder of JSON Schemas. Unset, it is `libs/synesthetic-schemas/jsonschema` under the
        /// root.
        schemas_dir: Option<GivenPath> = None, "schemas.dir", ["SYN_SCHEMAS_DIR"];
        /// The folder of example assets. Unset, it is `libs/synesthetic-schemas/examples` under the
        /// root.
        examples_dir: Option<GivenPath> = None, "schemas.examples_dir", ["SYN_EXAMPLES_DIR"];
        /// The most assets in one `validate_many`.
        max_batch: usize = 100, "schemas.max_batch", ["MCP_MAX_BATCH"];
        /// Where `populate_backend` posts. Unset, that method is off.
        backend_url: Option<String> = None, "schemas.backend_url", ["SYN_BACKEND_URL"];
        /// The path added to that URL.
        backend_assets_path: String = "/synesthetic-assets/".into(), "schemas.backend_assets_path", ["SYN_BACKEND_ASSETS_PATH"];
        /// The Sounio compiler: a path, or a name to look for on `PATH`. Unset, it is `souc`.
        souc_bin: Option<GivenPath> = None, "sounio.bin", ["SOUC_BIN"];
        /// Where that name is looked for.
        search_path: Option<String> = None, "", ["PATH"];
        ..llm: Llm;
    }
}

impl ClientSettings {
    /// The variables of `environment` that a shim passes on to the daemon.
    pub fn variables_in(environment: &Environment) -> BTreeMap<String, String> {
        let mut settings = Self::default();
        let names = settings
            .fields()
            .into_iter()
            .flat_map(|field| field.variables);
        names
            .filter_map(|&name| Some((name.to_owned(), environment.get(name)?.to_owned())))
            .collect()
    }

    /// These settings, with those that `environment` sets laid over them.
    pub fn overlaid(&self, environment: &Environment) -> Result<Self, SettingError> {
        let mut settings = self.clone();
        apply_environment(settings.fields(), environment)?;
        Ok(settings)
    }

    /// The Sounio compiler, if it is there now.
    pub fn find_souc(&self) -> Option<PathBuf> {
        let name = match &self.souc_bin {
            Some(bin) if bin.given.contains('/') => {
                return is_program(&bin.absolute).then(|| bin.absolute.clone());
            }
            Some(bin) => &bin.given,
            None => "souc",
        };
        std::env::split_paths(self.search_path.as_ref()?)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(name))
            .find(|path| is_program(path))
    }
}

fn is_program(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| sno_platform::fs::is_program(&file))
}
