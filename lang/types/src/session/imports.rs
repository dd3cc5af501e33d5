//! Follows a file's imports, and theirs.

use std::sync::Arc;

use sno_syntax::{Code, Diagnostic, Span, ast};

use super::{Node, Session};
use crate::extent::Extent;
use crate::{Import, LoadError, Loader, Mode, NoImports, Source, Sources};

const MAX_IMPORTS: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 64 << 20;

/// The files that one file reaches.
pub(super) struct Walk {
    pub sources: Sources,
    /// The node of each file after the first.
    pub nodes: Vec<usize>,
    /// Of the imports that gave no file.
    pub errors: Vec<Diagnostic>,
    pub has_cycle: bool,
    /// Whether files were left out, since there are too many.
    pub is_cut: bool,
    /// By node.
    positions: Vec<Option<usize>>,
    /// The positions of the files whose imports are being followed, from the first on.
    path: Vec<usize>,
    /// By position.
    is_on_path: Vec<bool>,
    bytes: usize,
}

impl Walk {
    fn new(is_imported: bool) -> Walk {
        Walk {
            sources: Sources::new(Extent::COMMON.files(), is_imported),
            nodes: Vec::new(),
            errors: Vec::new(),
            has_cycle: false,
            is_cut: false,
            positions: Vec::new(),
            path: Vec::new(),
            is_on_path: Vec::new(),
            bytes: 0,
        }
    }

    fn is_full(&self) -> bool {
        self.sources.count() > MAX_IMPORTS
            || self.bytes > MAX_TOTAL_BYTES
            || self.errors.len() > MAX_IMPORTS
    }

    /// The position of a node whose imports have all been followed, if the walk may still take it.
    fn finished(&self, node: usize) -> Option<usize> {
        let position = (*self.positions.get(node)?)?;
        (!self.is_on_path[position] && !self.is_full()).then_some(position)
    }

    fn refuse(&mut self, importer: usize, import: &ast::Import, error: LoadError) {
        let span = Span {
            file: self.sources.id(importer),
            ..import.span
        };
        if self.errors.len() <= 2 * MAX_IMPORTS {
            let error = Diagnostic::error(error.code, span, error.message, error.hint);
            self.errors.push(error);
        }
    }

    /// The error for importing the file at `position`, which is on the path and is called `name`.
    fn cycle(&self, position: usize, name: &str, import: &ast::Import) -> LoadError {
        let between = self.path.iter().skip_while(|it| **it != position).skip(1);
        let mut cycle = vec![name];
        cycle.extend(between.take(10).map(|it| &*self.sources.source(*it).name));
        cycle.push(name);
        LoadError {
            code: Code::ImportCycle,
            message: format!("Import cycle: {}", cycle.join(" -> ")),
            hint: format!(
                "Remove `import \"{}\"`, and move what both files need into a third that each imports.",
                import.path
            ),
        }
    }
}

fn too_much(import: &ast::Import) -> LoadError {
    LoadError {
        code: Code::TooComplex,
        message: format!("Too much is imported to read \"{}\" as well", import.path),
        hint: format!(
            "A program may import {MAX_IMPORTS} files with {} MiB of text. Split it up.",
            MAX_TOTAL_BYTES >> 20
        ),
    }
}

impl Session {
    /// From a text that has been parsed, and that may differ from the file of its identity.
    pub(super) fn walk_entry(&mut self, entry: Arc<Source>, loader: &mut dyn Loader) -> Walk {
        let mut walk = Walk::new(false);
        self.visit(&mut walk, entry, None, loader);
        walk
    }

    /// From a file that an earlier walk has passed through, so that nothing is left to load.
    pub(super) fn walk_import(&mut self, node: usize) -> Walk {
        let mut walk = Walk::new(true);
        let source = self.nodes[node].source.clone();
        self.visit(&mut walk, source, Some(node), &mut NoImports);
        walk
    }

    fn visit(
        &mut self,
        walk: &mut Walk,
        source: Arc<Source>,
        node: Option<usize>,
        loader: &mut dyn Loader,
    ) {
        sno_budget::checkpoint();
        let position = walk.sources.add(source.clone());
        walk.bytes += source.bytes();
        walk.path.push(position);
        walk.is_on_path.push(true);
        for (line, import) in source.imports().unwrap_or_default().iter().enumerate() {
            // Most lines of a large project lead to a file that the walk has left already.
            if let Some(node) = node
                && let Some(Ok(target)) = self.nodes[node].targets.get(line)
                && let Some(finished) = walk.finished(*target)
            {
                walk.sources.resolve_import(position, line, finished);
                continue;
            }
            let target = if walk.is_full() {
                walk.is_cut = true;
                Err(too_much(import))
            } else {
                let target = self.target(&source, node, line, import, loader);
                target.and_then(|target| self.enter(walk, target, import, loader))
            };
            match target {
                Ok(target) => walk.sources.resolve_import(position, line, target),
                Err(error) => walk.refuse(position, import, error),
            }
        }
        walk.path.pop();
        walk.is_on_path[position] = false;
        walk.sources.order.push(position);
    }

    /// The position of an imported file, whose own imports are followed if it is new.
    fn enter(
        &mut self,
        walk: &mut Walk,
        node: usize,
        import: &ast::Import,
        loader: &mut dyn Loader,
    ) -> Result<usize, LoadError> {
        if walk.positions.len() <= node {
            walk.positions.resize(self.nodes.len(), None);
        }
        let source = &self.nodes[node].source;
        let is_first = || source.module_id() == walk.sources.source(0).module_id();
        match walk.positions[node].or_else(|| is_first().then_some(0)) {
            Some(position) if walk.is_on_path[position] => {
                walk.has_cycle = true;
                Err(walk.cycle(position, &source.name, import))
            }
            Some(position) => Ok(position),
            None => {
                let position = walk.sources.count();
                walk.positions[node] = Some(position);
                walk.nodes.push(node);
                self.visit(walk, source.clone(), Some(node), loader);
                Ok(position)
            }
        }
    }

    /// What one `import` gives. The loader is asked once.
    fn target(
        &mut self,
        importer: &Source,
        node: Option<usize>,
        line: usize,
        import: &ast::Import,
        loader: &mut dyn Loader,
    ) -> Result<usize, LoadError> {
        let known = match node {
            Some(node) => self.nodes[node].targets.get(line),
            None => self.entry_imports.1.get(import.path.as_str()),
        };
        if let Some(known) = known {
            return known.clone();
        }
        sno_budget::checkpoint();
        let loaded = loader.load(&importer.identity, Import::of(&import.path));
        let target = loaded.map(|source| self.node_of(source));
        match node {
            Some(node) => self.nodes[node].targets.push(target.clone()),
            None => drop((self.entry_imports.1).insert(import.path.to_string(), target.clone())),
        }
        target
    }

    fn node_of(&mut self, source: Arc<Source>) -> usize {
        if let Some(node) = self.by_identity.get(&source.module_id()) {
            return *node;
        }
        let mut syntax = None;
        if source.imports().is_none() {
            sno_budget::check_now();
            syntax = Some(
                source
                    .parse(Extent::COMMON.first_file(), Mode::Program)
                    .into(),
            );
        }
        self.by_identity
            .insert(source.module_id(), self.nodes.len());
        self.nodes.push(Node {
            source,
            targets: Vec::new(),
            syntax,
            analysis: None,
            text_digest: Default::default(),
        });
        self.nodes.len() - 1
    }
}
