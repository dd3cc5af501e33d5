//! The tools that describe the client's project. `sno-project` has the index and the replies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_config::{Settings, ToolGroup};
use sno_project::views::{self, Addition, NamedFile, Scope};
use sno_project::{Fitted, Language, Project, Projects, Types};
use sno_syntax::Error;
use sno_toolchain::{Mode, Program, Subject};

use super::files::read_source;
use super::symbols;
use crate::tool::{Call, Group, NoArguments, Reply, Tool, ToolError};

pub fn group() -> Group {
    let tools = vec![
        Tool::new(
            "project_overview",
            "Project overview",
            "The project's crates, packages and modules, with line and test counts.",
            |call: &Call, _: NoArguments| indexed(call, |it| Ok(views::project_overview(it))),
        ),
        Tool::new(
            "crate_info",
            "Public API of a crate",
            "The public API of a crate, package or folder in project_overview.",
            crate_info,
        ),
        Tool::new(
            "file_summary",
            "Signatures of a file",
            "The signatures in a source file, with line numbers and inferred .sno types.",
            |call: &Call, given: FileArguments| named(call, &given.file, views::file_summary),
        ),
        Tool::new(
            "search_code",
            "Search the project",
            "The project's best lines for a name, phrase or words, in any text file. For every use of a Synoema name, call inspect_symbol.",
            search_code,
        ),
        symbols::inspect_tool(),
        symbols::rename_tool(),
        Tool::new(
            "get_context_for_edit",
            "Context of a line",
            "The function that holds a line, and up to 20 lines either side.",
            |call: &Call, given: LineArguments| {
                named(call, &given.file, |file| {
                    views::context_for_edit(file, given.line)
                })
            },
        ),
        Tool::new(
            "doc_query",
            "Docs of a file",
            "A .sno file's description, functions, types, contracts and examples.",
            |call: &Call, given: FileArguments| named(call, &given.file, views::doc_query),
        ),
        Tool::new(
            "recipe",
            "Steps for a task",
            "Steps with files and lines. The add_ tasks need a checkout of snod.",
            recipe,
        ),
    ];
    Group::new(ToolGroup::Dev, tools)
}

/// What this group keeps warm for all clients.
pub struct State {
    projects: Projects,
}

impl State {
    pub fn new(settings: &Settings) -> Self {
        Self {
            projects: Projects::new(settings.file_policy()),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct CrateArguments {
    /// `name::module` or `name::Type` narrows it
    crate_name: String,
}

#[derive(Deserialize, JsonSchema)]
struct FileArguments {
    /// From the project root
    file: String,
}

#[derive(Deserialize, JsonSchema)]
struct SearchArguments {
    query: String,
    /// Default: all
    scope: Option<Scope>,
    /// Lines to give. Default 5, at most 500
    #[schemars(range(min = 1))]
    k: Option<usize>,
    /// Lines to skip
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct LineArguments {
    /// From the project root
    file: String,
    #[schemars(range(min = 1))]
    line: u32,
}

#[derive(Deserialize, JsonSchema)]
struct RecipeArguments {
    task: Task,
    /// For fix_from_error: where the error is
    file: Option<String>,
    #[schemars(range(min = 1))]
    line: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Task {
    AddOperator,
    AddBuiltin,
    AddType,
    FixFromError,
}

impl<T: Serialize + JsonSchema> Reply for Fitted<T> {
    fn text(&self) -> String {
        self.text.clone()
    }
}

fn search_code(call: &Call, given: SearchArguments) -> Result<Fitted<views::Matches>, ToolError> {
    let search = views::Search {
        query: &given.query,
        scope: given.scope.unwrap_or_default(),
        k: given.k.unwrap_or(views::DEFAULT_MATCHES),
        offset: given.offset.unwrap_or(0),
    };
    indexed(call, |project| views::search_code(project, &search))
}

fn crate_info(call: &Call, given: CrateArguments) -> Result<Fitted<views::Api>, ToolError> {
    let infer = |path: &str| {
        let program = read_source(call, path)
            .ok()
            .and_then(|file| checked(call, &file));
        program.as_ref().map(types_of).unwrap_or_default()
    };
    indexed(call, |project| {
        views::crate_info(project, &given.crate_name, infer)
    })
}

fn recipe(call: &Call, given: RecipeArguments) -> Result<Fitted<views::Recipe>, ToolError> {
    let addition = match (given.task, &given.file) {
        (Task::FixFromError, Some(path)) => {
            return named(call, path, |file| {
                views::fix_from_error(Some(file), given.line, None)
            });
        }
        (Task::FixFromError, None) => {
            let memory = call.session.memory();
            let error = memory
                .last_error
                .as_ref()
                .filter(|_| !memory.error_is_mended);
            return Ok(views::fix_from_error(None, None, error)?);
        }
        (Task::AddOperator, _) => Addition::Operator,
        (Task::AddBuiltin, _) => Addition::Builtin,
        (Task::AddType, _) => Addition::Type,
    };
    indexed(call, |project| views::addition(project, addition))
}

/// Gives a view of the whole project, which is all of the roots.
fn indexed<T>(
    call: &Call,
    view: impl FnOnce(&Project) -> Result<T, Error>,
) -> Result<T, ToolError> {
    call.root()?;
    let roots = call.client.roots.served().iter();
    let roots = Vec::from_iter(roots.map(|root| (root.name.as_str(), root.path.as_path())));
    match sno_budget::catch(|| call.shared.dev.projects.with_all(&roots, view)) {
        Ok(viewed) => Ok(viewed?),
        Err(stop) => Err(ToolError::new(
            sno_toolchain::stopped_report(stop).code,
            "The project takes more time or memory to read than one call may use",
            "Call again, since the files that were parsed are kept. If that does not help, add \
             to .gitignore, or narrow the root.",
        )),
    }
}

/// Gives a view of one file as it is now. The file need not be in the index.
fn named<T>(
    call: &Call,
    path: &str,
    view: impl FnOnce(&NamedFile) -> Result<T, Error>,
) -> Result<T, ToolError> {
    let subject = read_source(call, path)?;
    let real = subject.path.as_deref().unwrap_or(path.as_ref());
    let call = &call.for_file(&subject);
    let source = call.shared.dev.projects.source(real, &subject.bytes)?;
    let program = checked(call, &subject);
    Ok(view(&NamedFile {
        path: &call.shown(real),
        source: &source,
        types: program.as_ref().map(types_of).unwrap_or_default(),
        errors: program
            .as_ref()
            .map(|it| call.with_file_names(it.error_reports())),
    })?)
}

/// Checks a Synoema file. In a checkout of snod the library's files are left alone: they share
/// names that a program cannot see, so each would seem full of errors.
fn checked(call: &Call, file: &Subject) -> Option<Program> {
    let path = file.path.as_deref()?;
    let is_library = path.parent()?.ends_with("lang/std/sno");
    let is_synoema = Language::of(path) == Language::Synoema;
    (is_synoema && !is_library).then(|| call.check(file, Mode::Program))
}

fn types_of(program: &Program) -> Types {
    let names = program.names.iter();
    names.map(|it| (it.name.clone(), it.ty.clone())).collect()
}
