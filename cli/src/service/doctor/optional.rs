//! Checks of what only some tools need.

use sno_config::Root;
use sno_packages::Store;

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

pub fn packages(patient: &Patient) -> Finding {
    match Store::new(patient.user.home.path()).list() {
        Ok(installed) => Finding::ok(format!("{} installed", installed.len())),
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
    let given = patient.settings.client.schemas_dir.as_ref();
    let root = Root::choose(None, &patient.user.environment).ok().flatten();
    let usual = root.map(|root| root.path.join("libs/synesthetic-schemas/jsonschema"));
    let remedy = "Set SYN_SCHEMAS_DIR to a folder of NAME.schema.json files.";
    let Some(folder) = given
        .map(|given| given.absolute.clone())
        .or(usual.filter(|usual| usual.is_dir()))
    else {
        return Status::Off.because("no folder of schemas", remedy);
    };
    let files = folder.read_dir().into_iter().flatten().flatten();
    let schemas = files.filter(|file| file.file_name().to_string_lossy().ends_with(".schema.json"));
    match schemas.count() {
        0 => Status::Warn.because(format!("none in {}", folder.display()), remedy),
        count => Finding::ok(format!("{count} in {}", folder.display())),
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
