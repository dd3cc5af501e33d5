//! The library's files, indexed once in a process. Every graph starts with them.

use std::sync::{Arc, LazyLock};

use crate::document::Document;
use crate::graph::DocId;
use crate::index::{Kind, Names, ScopeId};
use crate::resolve::Declared;

pub(crate) struct Library {
    pub documents: Vec<Arc<Document>>,
    /// Its files share one namespace.
    pub all: Names<Declared>,
    /// What programs can name.
    pub public: Names<Declared>,
}

pub(crate) fn library() -> &'static Library {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| sno_budget::exempt(Library::index));
    &LIBRARY
}

impl Library {
    fn index() -> Library {
        let documents = sno_std::SOURCES.iter().map(Document::of_library);
        let documents: Vec<Arc<Document>> = documents.map(Arc::new).collect();
        let (mut all, mut public) = (Names::default(), Names::default());
        for (document, Document { index, .. }) in
            (0..).map(DocId).zip(documents.iter().map(|it| &**it))
        {
            for id in index.scope(ScopeId::FILE).own.meanings() {
                let declared = index.declaration(id);
                let Some(namespace) = declared.kind.namespace() else {
                    continue;
                };
                let parent = declared.parent.map(|parent| index.declaration(parent));
                let is_public = match (declared.kind, parent) {
                    (Kind::Constructor, Some(data)) => {
                        data.doc().is_some() && !sno_std::OPAQUE_TYPES.contains(&&*data.name)
                    }
                    (_, parent) => {
                        declared.doc().is_some() && parent.is_none_or(|of| of.doc().is_some())
                    }
                };
                all.insert(namespace, declared.name.clone(), Declared { document, id });
                if is_public {
                    public.insert(namespace, declared.name.clone(), Declared { document, id });
                }
            }
        }
        Library {
            documents,
            all,
            public,
        }
    }
}
