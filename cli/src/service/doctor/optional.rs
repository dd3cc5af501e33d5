//! Checks of what only some tools need.

use sno_config::{LlmBackend, LlmTask, Root};
use sno_packages::Store;
use sno_project::Projects;
use sno_rules::{ENGINE, Runner, Scalar, Tier};
use sno_schemas::{Cache, Lab};
use sno_toolchain::Toolchain;

use super::{Finding, Patient, Status};

pub fn project(patient: &Patient) -> Finding {
    match Root::choose(None, &patient.user.environment) {
        Ok(Some(root)) => Finding::ok(root.path.display().to_string()),
        Ok(None) => Status::Off.because(
            "this folder is no project, so tools that take a path would be refused",
            "Start in a project's folder, or set SNO_PROJECT_ROOT.",
        ),
        Err(error) => Status::Fail.because(error.to_string(), "Mend the variable, or unset it."),
    }
}

pub fn dev_index(patient: &Patient) -> Finding {
    let Ok(Some(root)) = Root::choose(None, &patient.user.environment) else {
        return Status::Off.because("there is no project", "See the line for `project`.");
    };
    Projects::new(patient.settings.file_policy()).with(&root.path, |project| {
        let count = project.file_count();
        let files = if count == 1 { "file" } else { "files" };
        match (project.is_partial, project.is_watched) {
            (true, _) => Status::Warn.because(
                format!("the project is too large, so only {count} files are indexed"),
                "Add what is not source to .gitignore, or choose a narrower root.",
            ),
            (false, true) => Finding::ok(format!("{count} {files}, watched for edits")),
            (false, false) => Finding::ok(format!("{count} {files}, compared at each call")),
        }
    })
}

pub fn packages(patient: &Patient) -> Finding {
    let installed = Store::new(patient.user.home.path()).list();
    let usable: Result<Vec<_>, _> =
        installed.and_then(|all| all.iter().map(|one| one.usable()).collect());
    match usable {
        Ok(usable) => Finding::ok(format!("{} installed", usable.len())),
        Err(error) => Status::Warn.because(error.message, error.hint),
    }
}

pub fn search(patient: &Patient) -> Finding {
    let status = match sno_rag::install::status(&patient.user.home) {
        Ok(status) => status,
        Err(error) => return Status::Warn.because(error.message, error.hint),
    };
    if let Some(problem) = status.problems.into_iter().next() {
        return Status::Warn.because(problem.message, problem.hint);
    }
    let chunks: usize = status.chunks.values().sum();
    match status.model {
        Some(model) => Finding::ok(format!("hybrid, with {}, over {chunks} chunks", model.name)),
        None => Status::Off.because(
            format!("no embedding model, so search over {chunks} chunks is lexical"),
            "For search by meaning too, run `sno rag install`.",
        ),
    }
}

pub fn schemas(patient: &Patient) -> Finding {
    let (settings, cache) = (&patient.settings.client, Cache::default());
    let root = Root::choose(None, &patient.user.environment).ok().flatten();
    let lab = Lab::new(&cache, settings, root.as_ref().map(|root| &*root.path));
    let remedy = "Set SYN_SCHEMAS_DIR to a folder of NAME.schema.json files.";
    let folder = match &lab.schemas {
        Some(folder) if folder.exists() || settings.schemas_dir.is_some() => folder.path.display(),
        _ => return Status::Off.because("no folder of schemas", remedy),
    };
    let checked = lab.check_schemas();
    let faults: Vec<&String> = checked
        .iter()
        .filter_map(|each| each.as_ref().err())
        .collect();
    match (checked.len(), faults.first()) {
        (0, _) => Status::Warn.because(format!("none in {folder}"), remedy),
        (count, None) => Finding::ok(format!("{count} in {folder}")),
        (count, Some(first)) => Status::Warn.because(
            format!(
                "{} of {count} in {folder} cannot be used: {first}",
                faults.len()
            ),
            "Mend that file.",
        ),
    }
}

pub fn sounio(patient: &Patient) -> Finding {
    let client = &patient.settings.client;
    let remedy = "For the sounio tools, put souc on PATH or set SOUC_BIN to it.";
    match (client.find_souc(), &client.souc_bin) {
        (Some(souc), _) => Finding::ok(souc.display().to_string()),
        (None, Some(bin)) => Status::Warn.because(format!("{} is no program", bin.given), remedy),
        (None, None) => Status::Off.because("souc was not found", remedy),
    }
}

/// Asks no server, since a request may cost money.
pub fn model(patient: &Patient) -> Finding {
    let llm = &patient.settings.client.llm;
    let is_set_up = !matches!(
        llm.choice(LlmTask::Rule).backend,
        None | Some(LlmBackend::Mock)
    );
    match sno_llm::Client::new(llm, LlmTask::Rule) {
        Ok(client) => Finding::ok(format!(
            "rules are written by {client}, which was not contacted"
        )),
        Err(error) if is_set_up => Status::Warn.because(error.message, error.llm_hint),
        Err(error) => Status::Off.because("no language model is set up", error.llm_hint),
    }
}

pub fn rules(patient: &Patient) -> Finding {
    let example = &sno_rules::examples()[0];
    let toolchain = Toolchain::in_process(&patient.settings);
    let checked = sno_rules::check(&toolchain, example.source);
    let run = || {
        let device = sno_rules::compile(&toolchain, &checked, Tier::Integers).ok()?;
        let mut runner = Runner::new(&device, &device.rules[0]).ok()?;
        runner.call(&[Scalar::Int(-5)]).ok()
    };
    if run() != Some(Scalar::Bool(true)) {
        let detail = format!("an example rule does not run on {ENGINE}");
        return Status::Fail.because(detail, "Install the programs again.");
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_missing =
        |tool: &&str| !std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    let tools = ["make", "arm-none-eabi-gcc", "qemu-system-arm"];
    match Vec::from_iter(tools.into_iter().filter(is_missing)).join(", ") {
        missing if missing.is_empty() => Finding::ok(format!("they run on {ENGINE}, and the firmware's tools are here")),
        missing => Status::Off.because(
            format!("they run on {ENGINE}, but the firmware's tools lack {missing}"),
            "On Debian: apt-get install make gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm",
        ),
    }
}
