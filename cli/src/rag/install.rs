//! `sno rag install`, `update`, `remove` and `status`.

use std::process::ExitCode;

use indicatif::HumanBytes;
use sno_config::Home;
use sno_rag::Result;
use sno_rag::install::{
    self, DEFAULT_MODEL, FALLBACK_MODEL, Installation, Installed, Installer, Status,
};
use sno_syntax::Code;

use super::progress::Progress;

pub fn install(home: &Home, model: Option<&str>, pack: Option<&str>) -> Result<()> {
    let progress = Progress::default();
    let installer = Installer::new(home, &progress)?;
    let outcome = match (model, pack) {
        (None, None) => installer
            .install(Some(DEFAULT_MODEL), None)
            .or_else(|error| {
                if !matches!(error.code, Code::NotFound | Code::DownloadFailed) {
                    return Err(error);
                }
                progress.clear();
                eprintln!(
                    "The default model, {DEFAULT_MODEL}, cannot be had. {}.",
                    error.message
                );
                eprintln!("Taking {FALLBACK_MODEL} instead, which is larger and slower.");
                installer.install(Some(FALLBACK_MODEL), None)
            }),
        _ => installer.install(model, pack),
    };
    progress.clear();
    report(&outcome?);
    Ok(())
}

pub fn update(home: &Home) -> Result<()> {
    let progress = Progress::default();
    let outcome = Installer::new(home, &progress)?.update();
    progress.clear();
    report(&outcome?);
    Ok(())
}

fn report(Installation { installed, is_new }: &Installation) {
    let verb = if *is_new {
        "Installed"
    } else {
        "Already up to date"
    };
    let name = Installed::model_name(Some(installed));
    let model = installed
        .record
        .model
        .as_ref()
        .and(name)
        .map(|name| format!("the model {name}"));
    let pack = installed
        .record
        .pack
        .as_ref()
        .map(|pack| format!("a pack of {} chunks", pack.chunks));
    let parts: Vec<String> = model.into_iter().chain(pack).collect();
    println!(
        "{verb}: {}, in {}",
        parts.join(" and "),
        installed.folder.display()
    );
    if name.is_none() {
        println!("Search is lexical. `sno rag install` adds a model.");
    }
}

pub fn remove(home: &Home) -> Result<()> {
    match Installer::new(home, &sno_rag::Unobserved)?.remove()? {
        true => println!(
            "Removed the model and the pack. The built-in knowledge can still be searched."
        ),
        false => println!("No model or pack is installed."),
    }
    Ok(())
}

/// Fails when something is installed and cannot be used.
pub fn status(home: &Home, json: bool) -> Result<ExitCode> {
    let (status, projects) = (install::status(home)?, sno_rag::stored_indexes(home));
    if json {
        let mut object = serde_json::json!(status);
        object["projects"] = serde_json::json!(projects);
        println!("{object:#}");
    } else {
        print_status(&status);
        for project in projects {
            let size = HumanBytes(project.bytes);
            println!(
                "project  {}: {} chunks in {} files, {size}",
                project.root, project.chunks, project.files
            );
        }
    }
    Ok(ExitCode::from(u8::from(!status.problems.is_empty())))
}

fn print_status(status: &Status) {
    println!("mode     {}", <&str>::from(status.mode));
    match &status.model {
        None => println!("model    none; `sno rag install` adds one"),
        Some(model) => {
            let origin = model
                .origin
                .clone()
                .unwrap_or_else(|| format!("{}, built in", model.name));
            println!(
                "model    {origin} ({}, {} dimensions)",
                model.kind, model.dimensions
            );
        }
    }
    if let Some(pack) = &status.pack {
        println!("pack     {} ({} chunks)", pack.origin, pack.chunks);
    }
    if let Some(folder) = &status.folder {
        println!("folder   {folder}");
    }
    let counts: Vec<String> = status
        .chunks
        .iter()
        .map(|(scope, count)| format!("{count} {scope}"))
        .collect();
    println!("chunks   {}", counts.join(", "));
    status
        .problems
        .iter()
        .for_each(|problem| println!("problem  {problem}"));
}
