//! A user's files: which may be read, which git ignores, which have changed, and how one is
//! replaced.
//!
//! Whatever a client, a program or a model can see of a project comes through a [`Root`] that is
//! guarded by a [`Policy`]. This crate knows nothing of the language, of MCP or of settings.

pub mod address;
mod error;
mod guard;
mod hard_links;
mod ignored;
mod keys;
mod kind;
mod layout;
mod omission;
mod policy;
mod read;
mod replace;
mod root;
mod stamp;
mod text;
mod view;
mod walk;
mod watch;

pub use error::{PathError, PathProblem};
pub use ignored::{IgnoreRules, RULES_FILE, outer_rule_files, repository_of};
pub use kind::{TextKind, is_prose, precedence};
pub use layout::Selection;
pub use omission::{LeftOut, Omission, Reason};
pub use policy::{Closed, Pattern, Policy, is_source};
pub use read::{read_bounded, read_regular};
pub use replace::{
    DRAFT_PREFIX, create_whole, follow_links, replace, replace_entry, replace_if_unchanged,
    require_writable, sync_folder, write_backup,
};
pub use root::Root;
pub use sno_platform::fs::EVENTS_ARE_PROMPT;
pub use stamp::Stamp;
pub use view::{View, WatchLimits};
pub use walk::{Entry, Walk};
pub use watch::{Coverage, Events, Watch};
