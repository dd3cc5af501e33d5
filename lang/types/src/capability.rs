//! Notes where a program mentions a library function that reaches outside it.

use sno_syntax::Span;
use sno_syntax::ast::Ident;

use crate::checker::Checker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CapabilityUse {
    /// The library function, such as `tcp_connect`.
    pub function: &'static str,
    pub capability: Capability,
    pub span: Span,
}

/// What a package must declare before it may use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Capability {
    Filesystem,
    Network,
    /// Starting other programs.
    Spawn,
}

const CAPABILITIES: &[(&str, Capability)] = &[
    ("file_read", Capability::Filesystem),
    ("file_read_bytes", Capability::Filesystem),
    ("file_lines", Capability::Filesystem),
    ("file_write", Capability::Filesystem),
    ("file_write_bytes", Capability::Filesystem),
    ("file_append", Capability::Filesystem),
    ("file_exists", Capability::Filesystem),
    ("list_dir", Capability::Filesystem),
    ("fd_open", Capability::Filesystem),
    ("fd_open_write", Capability::Filesystem),
    ("fd_open_append", Capability::Filesystem),
    ("async_read", Capability::Filesystem),
    ("async_write", Capability::Filesystem),
    ("tcp_listen", Capability::Network),
    ("tcp_listen_on", Capability::Network),
    ("tcp_accept", Capability::Network),
    ("tcp_connect", Capability::Network),
    ("tcp_connect_within", Capability::Network),
    ("tls_connect_within", Capability::Network),
    ("fd_popen", Capability::Spawn),
];

impl Checker<'_> {
    /// `name` is a mention of one of the library's definitions.
    pub fn note_capability(&mut self, Ident { name, span }: &Ident) {
        let Some(&(function, capability)) =
            CAPABILITIES.iter().find(|(function, _)| name == function)
        else {
            return;
        };
        let is_same =
            |noted: &&mut CapabilityUse| noted.function == function && noted.span.file == span.file;
        match self.capabilities.iter_mut().rev().find(is_same) {
            Some(noted) => noted.span = noted.span.min(*span),
            None => self.capabilities.push(CapabilityUse {
                function,
                capability,
                span: *span,
            }),
        }
    }
}
