//! Which of the roots that a client offers are served, and what is said of the others.

use std::io::ErrorKind;
use std::path::PathBuf;

use sno_config::{Environment, Root, ToolGroup};
use sno_files::address::{AddressError, local_folder};
use sno_syntax::Code;
use sno_toolchain::shorten;

use super::Roots;
use crate::tool::Answer;

/// As many as the indexes keep warm.
const MAX_ROOTS: usize = 16;
/// Further addresses are not even looked up.
const MAX_ADDRESSES: usize = 256;
const REFUSALS_NAMED: usize = 8;
const QUOTED_BYTES: usize = 400;

#[derive(Clone, Debug)]
pub(super) struct Refusal {
    /// As the client sent it.
    address: String,
    cause: Cause,
}

#[derive(Clone, Debug)]
enum Cause {
    NotLocal(AddressError),
    Unreachable(PathBuf, ErrorKind),
    NotAFolder,
    TooWide,
    TooMany,
}

impl Refusal {
    fn problem(&self) -> String {
        let cause = match &self.cause {
            Cause::NotLocal(why) => why.to_string(),
            Cause::Unreachable(path, ErrorKind::NotFound) => {
                format!("is {} here, which does not exist", path.display())
            }
            Cause::Unreachable(_, why) => format!("cannot be opened: {why}"),
            Cause::NotAFolder => "is a file, not a folder".into(),
            Cause::TooWide => {
                "is the home folder or above it, and would open all your files to programs".into()
            }
            Cause::TooMany => format!("is beyond the limit of {MAX_ROOTS} roots"),
        };
        let cause = shorten(&cause, QUOTED_BYTES);
        format!("The client's root `{}` {cause}", self.address)
    }

    fn remedy(&self) -> &'static str {
        match self.cause {
            Cause::NotLocal(_) | Cause::Unreachable(..) => {
                "Open a folder of the machine that snod runs on, or start synoema-mcp with `--root DIR`."
            }
            Cause::NotAFolder => "Open the folder that holds it.",
            Cause::TooWide => {
                "Open the project's own folder, or start synoema-mcp with `--root DIR`."
            }
            Cause::TooMany => "Close some folders, or open one that holds several.",
        }
    }
}

impl Roots {
    /// The roots at the addresses that a client listed.
    pub fn offered(addresses: &[String], environment: &Environment) -> Self {
        let (mut folders, mut refused) = (Vec::new(), Vec::new());
        for address in addresses.iter().take(MAX_ADDRESSES) {
            let cause = match folder_at(address, environment) {
                Ok(folder) if folders.contains(&folder) => continue,
                Ok(folder) if folders.len() < MAX_ROOTS => {
                    folders.push(folder);
                    continue;
                }
                Ok(_) => Cause::TooMany,
                Err(cause) => cause,
            };
            let address = shorten(address, QUOTED_BYTES).into_owned();
            refused.push(Refusal { address, cause });
        }
        let further_refused = refused.len().saturating_sub(REFUSALS_NAMED)
            + addresses.len().saturating_sub(MAX_ADDRESSES);
        refused.truncate(REFUSALS_NAMED);
        Self {
            refused,
            further_refused,
            ..Self::of(folders)
        }
    }

    /// The same roots, for a client that was asked for its list and gave `answer` or nothing.
    pub fn without_list(&self, answer: Option<&str>) -> Self {
        let why = match answer {
            Some(answer) => format!(
                "The client answered `roots/list` with {}",
                shorten(answer, QUOTED_BYTES)
            ),
            None => "The client has not answered `roots/list`".to_owned(),
        };
        Self {
            missing_list: Some(why),
            ..self.clone()
        }
    }

    /// Sentences on whatever the client offered that is not served, each with its remedy.
    pub fn notes(&self) -> Vec<String> {
        let refusal = |it: &Refusal| format!("{}. It is not served. {}", it.problem(), it.remedy());
        let mut notes: Vec<String> = self.refused.iter().map(refusal).collect();
        if self.further_refused > 0 {
            let count = self.further_refused;
            notes.push(format!("Further roots that are not served: {count}."));
        }
        if let Some(why) = &self.missing_list {
            let in_use = match self.served.as_slice() {
                [] => "there is no root".to_owned(),
                [only] => format!("the root is still {}", only.path.display()),
                _ => "the roots are still its earlier ones".to_owned(),
            };
            notes.push(format!(
                "{why}, so {in_use}. To choose one, start synoema-mcp with `--root DIR`."
            ));
        }
        notes
    }

    /// Adds the notes to a reply that a further root might have changed.
    pub fn add_notes(&self, group: ToolGroup, answer: &mut Answer) {
        let notes = self.notes();
        let reads_project = matches!(
            group,
            ToolGroup::Dev | ToolGroup::Files | ToolGroup::Search | ToolGroup::Sounio
        );
        let lacked_a_file = answer.first_error.as_ref().is_some_and(|error| {
            matches!(
                error.code,
                Code::ImportNotFound
                    | Code::NoProjectRoot
                    | Code::NotFound
                    | Code::PathOutsideRoot
                    | Code::PermissionDenied
            )
        });
        if notes.is_empty() || !(reads_project || lacked_a_file) {
            return;
        }
        if !answer.add_field("root_notes", notes.clone().into()) {
            answer.reply.text = format!("{}\n{}\n", answer.reply.text.trim_end(), notes.join("\n"));
        }
    }

    /// What is wrong with the first root that is not served, and the remedy.
    pub fn first_refusal(&self) -> Option<(String, &'static str)> {
        let refusal = self.refused.first()?;
        Some((refusal.problem(), refusal.remedy()))
    }
}

fn folder_at(address: &str, environment: &Environment) -> Result<PathBuf, Cause> {
    let path = local_folder(address).map_err(Cause::NotLocal)?;
    match path.metadata() {
        Ok(found) if found.is_dir() => Root::unasked(&path, environment).ok_or(Cause::TooWide),
        Ok(_) => Err(Cause::NotAFolder),
        Err(error) => Err(Cause::Unreachable(path, error.kind())),
    }
}
