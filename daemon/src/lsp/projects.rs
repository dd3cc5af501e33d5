//! One editor's projects. Each has all of its unsaved text, since an import may lead anywhere.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sno_files::Root;
use sno_ide::{Address, Project, Snapshot};

use super::files::{Files, Scope};
use super::session::Host;

/// No event tells of a change to a lone file's neighbours, or to an import outside the root.
const UNWATCHED_POLL: Duration = Duration::from_millis(500);

pub struct Projects {
    host: Arc<dyn Host>,
    served: Vec<Served>,
}

struct Served {
    scope: Scope,
    project: Project,
    /// `None` if something is known to have changed since.
    refreshed: Option<Instant>,
    revision: u64,
}

impl Served {
    fn refresh(&mut self) -> &mut Snapshot {
        // Set first, so that a refresh which fails is not tried again at once.
        self.refreshed = Some(Instant::now());
        let snapshot = self.project.refresh();
        self.revision = snapshot.revision();
        snapshot
    }
}

impl Projects {
    pub fn new(host: Arc<dyn Host>) -> Projects {
        let served = Vec::new();
        Projects { host, served }
    }

    /// The project as it is now, with every finished edit of a buffer or of the disk.
    pub fn snapshot(&mut self, scope: &Scope, files: &Files) -> &mut Snapshot {
        let known = self.served.iter().position(|it| it.scope == *scope);
        let position = known.unwrap_or_else(|| {
            let project = self.start(scope, files);
            self.served.push(Served {
                scope: scope.clone(),
                project,
                refreshed: None,
                revision: 0,
            });
            self.served.len() - 1
        });
        self.served[position].refresh()
    }

    fn start(&self, scope: &Scope, files: &Files) -> Project {
        let (toolchain, root) = (self.host.toolchain(), Root::from_resolved(&scope.root));
        let mut project = if scope.is_walked {
            Project::unconfined(toolchain, root).watched()
        } else {
            Project::of_one_folder(toolchain, root)
        };
        for (uri, located) in files.all_open() {
            if let (Address::File(path), Some(buffer)) = (&located.address, files.buffers.get(uri))
            {
                project.set_text(path, buffer.text.as_deref());
            }
        }
        project
    }

    pub fn set_text(&mut self, address: &Address, text: Option<&str>) {
        let Address::File(path) = address else {
            return;
        };
        for served in &mut self.served {
            served.project.set_text(path, text);
            served.refreshed = None;
        }
    }

    /// The editor says that files have changed.
    pub fn suspect_all(&mut self) {
        self.served.iter_mut().for_each(|it| it.refreshed = None);
    }

    pub fn has_suspects(&self) -> bool {
        self.served.iter().any(|it| it.refreshed.is_none())
    }

    /// Refreshes those that may have changed.
    pub fn follow(&mut self) {
        for served in &mut self.served {
            let is_old = (served.refreshed).is_none_or(|then| then.elapsed() > UNWATCHED_POLL);
            if is_old || served.project.is_due() {
                served.refresh();
            }
        }
    }

    /// As of the last refresh.
    pub fn revision(&self, scope: &Scope) -> Option<u64> {
        let served = self.served.iter().find(|it| it.scope == *scope)?;
        Some(served.revision)
    }

    pub fn keep_only(&mut self, scopes: &[Scope]) {
        self.served.retain(|it| scopes.contains(&it.scope));
    }
}
