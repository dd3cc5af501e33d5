//! Checks of the files: programs, state, settings and clients' entries.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use sno_transports::VERSION;

use super::{Finding, Patient, Status};
use crate::service::programs::{self, SHIM};
use crate::service::setup::{self, Client};

pub fn programs(patient: &Patient) -> Finding {
    let found = programs::find(SHIM, &patient.user.home).and_then(|mut folder| {
        folder.pop();
        Ok((programs::common_version(&folder, &folder)?, folder))
    });
    match found {
        Ok((version, folder)) if version == VERSION => {
            Finding::ok(format!("version {version} in {}", folder.display()))
        }
        Ok((version, folder)) => Status::Warn.because(
            format!(
                "{} holds version {version}, and this sno is {VERSION}",
                folder.display()
            ),
            "Run `sno mcp-install` with the sno that you want to keep.",
        ),
        Err(error) => error.into(),
    }
}

fn on_path(patient: &Patient, name: &str) -> Option<PathBuf> {
    let folders = std::env::split_paths(patient.user.environment.get("PATH")?);
    folders
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

pub fn path(patient: &Patient) -> Finding {
    let Ok(ours) = programs::find("sno", &patient.user.home) else {
        return Status::Warn.because("sno is not installed", "Run `sno mcp-install`.");
    };
    let folder = ours.parent().unwrap_or(&ours).display();
    let remedy = format!("Add to your shell's profile: export PATH=\"{folder}:$PATH\"");
    match on_path(patient, "sno") {
        Some(found) if found.canonicalize().ok() == ours.canonicalize().ok() => {
            Finding::ok(format!("sno is {}", found.display()))
        }
        Some(found) => {
            Status::Warn.because(format!("sno is another copy, {}", found.display()), remedy)
        }
        None => Status::Warn.because("sno is not on PATH", remedy),
    }
}

pub fn home(patient: &Patient) -> Finding {
    let home = &patient.user.home;
    let name = home.path().display();
    let written = home.create_run_dirs().and_then(|()| {
        std::io::Write::write_all(&mut tempfile::tempfile_in(home.path())?, b"sno")?;
        home.path().metadata()
    });
    match written {
        Ok(found) if !sno_platform::fs::is_open_to_others(&found) => Finding::ok(name.to_string()),
        Ok(_) => Status::Warn.because(
            format!("other users can look into {name}"),
            format!("Run: chmod 700 \"{name}\""),
        ),
        Err(error) => Status::Fail.because(
            format!("cannot write in {name}: {error}"),
            "Mend its permissions, free some space, or set SNO_HOME to another folder.",
        ),
    }
}

pub fn settings(patient: &Patient) -> Finding {
    let (file, warnings) = (patient.user.home.config_file(), &patient.settings.warnings);
    match &patient.bad_setting {
        Some(error) => Status::Fail.because(error.to_string(), "Mend the setting, or remove it."),
        None if !warnings.is_empty() => Status::Warn.because(warnings.join("; "), "Mend the key."),
        None if file.exists() => Finding::ok(file.display().to_string()),
        None => Finding::ok("no config.toml, so the defaults and the environment apply"),
    }
}

pub fn clients(patient: &Patient) -> Finding {
    let (mut registered, mut faults, mut remedies) = (Vec::new(), Vec::new(), Vec::new());
    for &client in Client::value_variants() {
        let name = client.to_possible_value().unwrap_or_default();
        let name = name.get_name().to_owned();
        for (path, entry) in setup::entries(client, &patient.user) {
            let is_gone = |command: &&str| {
                !Path::new(command).is_file() && on_path(patient, command).is_none()
            };
            match entry
                .as_ref()
                .map(|entry| entry["command"].as_str().filter(is_gone))
            {
                Ok(None) => registered.push(name.clone()),
                Ok(Some(command)) => {
                    faults.push(format!("{} names {command}, which is gone", path.display()));
                    let is_users = client.user_files(&patient.user).contains(&path);
                    let flag = if is_users { "" } else { " --project" };
                    remedies.push(format!("Run `sno setup {name}{flag}`."));
                }
                Err(error) => {
                    faults.push(error.message.clone());
                    remedies.push(format!("Mend the settings of {name}."));
                }
            }
        }
    }
    registered.dedup();
    if !faults.is_empty() {
        Status::Warn.because(faults.join("; "), remedies.join(" "))
    } else if registered.is_empty() {
        Status::Off.because("none is set up", "Run `sno setup CLIENT`.")
    } else {
        Finding::ok(registered.join(", "))
    }
}
