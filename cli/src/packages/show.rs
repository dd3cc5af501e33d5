//! The commands that only read: `list` and `search`.

use sno_packages::{Catalog, Package, Registry, Result};

use super::{Context, warn};

pub fn list(context: &Context) -> Result<()> {
    let installed = context.store.list()?;
    if installed.is_empty() {
        println!("No package is installed. `sno pkg search` lists those that you can add.");
    }
    let rows = installed.iter().map(|one| match one.usable() {
        Ok(manifest) => (one.id(), describe(&manifest.package)),
        Err(error) => (one.id(), format!("Cannot be used: {error}")),
    });
    print_table(rows.collect());
    Ok(())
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
