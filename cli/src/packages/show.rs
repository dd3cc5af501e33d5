//! The commands that only read: `list` and `search`.

use sno_packages::{Catalog, Dependencies, Linked, Package, Project, Registry, Result};

use super::{Context, warn};

pub fn list(context: &Context) -> Result<()> {
    let installed = context.store.list()?;
    let mut rows = context
        .project
        .as_ref()
        .map(folder_rows)
        .unwrap_or_default();
    if installed.is_empty() && rows.is_empty() {
        println!("No package is installed. `sno pkg search` lists those that you can add.");
    }
    rows.extend(installed.iter().map(|one| match one.usable() {
        Ok(manifest) => (one.id(), describe(&manifest.package)),
        Err(error) => (one.id(), format!("Cannot be used: {error}")),
    }));
    print_table(rows);
    Ok(())
}

/// One for each folder that the project depends on.
fn folder_rows(project: &Project) -> Vec<(String, String)> {
    let dependencies = project.dependencies().unwrap_or_else(|error| {
        warn(&format!("The project's folders were left out. {error}"));
        Dependencies::default()
    });
    let rows = dependencies.folders().map(|one| match one.open(project) {
        Ok(Linked { package, .. }) => {
            let text = format!("in {:?}  {}", one.path, describe(&package));
            (package.id(), text)
        }
        Err(error) => (one.request.to_string(), format!("Cannot be used: {error}")),
    });
    rows.collect()
}

pub fn search(context: &Context, query: &str) -> Result<()> {
    let releases = context
        .registry
        .as_ref()
        .map(Registry::releases)
        .transpose();
    let releases = releases.unwrap_or_else(|error| {
        warn(&format!("The registry was left out. {error}"));
        None
    });
    let catalog = Catalog::new(&context.store, &releases.unwrap_or_default())?;
    let found = catalog.search(query);
    if found.is_empty() {
        println!("No package matches {query:?}. `sno pkg search` alone lists them all.");
    }
    let rows = found.iter().map(|one| {
        let text = format!("{:9}  {}", one.place.as_str(), describe(&one.package));
        (one.package.id(), text)
    });
    print_table(rows.collect());
    Ok(())
}

/// The capabilities that a package declares, as a remark.
pub fn needs(package: &Package) -> String {
    match package.capabilities.names().as_slice() {
        [] => String::new(),
        names => format!(" (uses: {})", names.join(", ")),
    }
}

fn describe(package: &Package) -> String {
    package.summary() + &needs(package)
}

fn print_table(rows: Vec<(String, String)>) {
    let width = rows.iter().map(|(id, _)| id.len()).max().unwrap_or(0);
    for (id, text) in rows {
        println!("{}", format!("{id:width$}  {text}").trim_end());
    }
}
