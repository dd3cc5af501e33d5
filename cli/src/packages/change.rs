//! The commands that write: `init`, `add`, `remove` and `pack`.

use std::path::Path;

use sno_packages::{
    Added, Error, Installer, Linked, Manifest, Package, PackageSource, Project, ProjectKind,
    Request, Result,
};
use sno_syntax::Code;

use super::{Context, show, warn};

pub fn init(folder: &Path, kind: ProjectKind) -> Result<()> {
    for path in sno_packages::init(folder, kind)? {
        println!("Created {}", tidy(&path).display());
    }
    let place = if folder == Path::new(".") {
        ""
    } else {
        " in that folder"
    };
    let next = match kind {
        ProjectKind::Program => "sno run main.sno",
        ProjectKind::Package => "sno pkg pack",
    };
    println!("Try `sno test` and `{next}`{place}.");
    Ok(())
}

pub fn add(context: &Context, sources: &[String], sha256: Option<&str>, force: bool) -> Result<()> {
    let sources: Vec<_> = sources
        .iter()
        .map(|text| PackageSource::parse(text))
        .collect::<Result<_>>()?;
    // A manifest that cannot be changed should stop the command before it installs anything.
    context
        .project
        .as_ref()
        .map(Project::dependencies)
        .transpose()?;
    let mut installer = Installer::new(&context.store, context.registry.as_ref());
    installer.replace = force;
    for source in &sources {
        let outcome = installer.add(source, sha256);
        announce(&mut installer);
        let package = outcome?;
        if let Some(project) = context
            .project
            .as_ref()
            .filter(|one| !describes(one, &package))
            && project.depend_on(&package)?
        {
            println!("Recorded it in {}", shown(project));
        }
        println!("Use it with: import \"{}\"", package.name);
    }
    Ok(())
}

/// Installs what the project asks for and the store lacks.
pub fn add_missing(context: &Context) -> Result<()> {
    let project = context.project.as_ref().ok_or_else(|| {
        Error::new(
            Code::BadArgument,
            "No package was named, and there is no sno.toml here that asks for any",
            "Name one, as in `sno pkg add sno-csv`.",
        )
    })?;
    install_for(context, project)?;
    println!("Everything that {} asks for is installed", shown(project));
    Ok(())
}

/// Makes the project depend on a package where it lies.
pub fn add_folder(context: &Context, folder: &Path) -> Result<()> {
    let project = context.project.as_ref().ok_or_else(|| {
        Error::new(
            Code::BadArgument,
            "There is no sno.toml here to record the folder in",
            "Start a project with `sno init`, or leave out `--path` to install a copy.",
        )
    })?;
    project.dependencies()?;
    let linked = Linked::open(folder)?;
    if linked.project == *project {
        return Err(Error::new(
            Code::BadArgument,
            format!("{} is this project's own folder", folder.display()),
            "Its files reach one another with `import \"lib.sno\"`.",
        ));
    }
    install_for(context, &linked.project)?;
    let package = &linked.package;
    let path = linked.path_from(project);
    println!(
        "Using {} in {}{}",
        package.id(),
        path.display(),
        show::needs(package)
    );
    if project.depend_on_folder(&linked)? {
        println!("Recorded it in {}", shown(project));
    }
    println!("Use it with: import \"{}\"", package.name);
    Ok(())
}

/// Installs the versions that a project asks for, itself or through the folders that it depends on.
fn install_for(context: &Context, project: &Project) -> Result<()> {
    let mut requests: Vec<Request> = project.dependencies()?.requests().collect();
    for linked in project.linked()? {
        requests.extend(linked.project.dependencies()?.requests());
    }
    let mut installer = Installer::new(&context.store, context.registry.as_ref());
    for request in requests {
        let outcome = installer.ensure(&request);
        announce(&mut installer);
        outcome?;
    }
    Ok(())
}

pub fn remove(context: &Context, request: &str, force: bool) -> Result<()> {
    let request: Request = request.parse()?;
    let dependencies = context
        .project
        .as_ref()
        .map(Project::dependencies)
        .transpose()?;
    let folder = (dependencies.as_ref()).and_then(|all| all.folder(&request.name));
    // With a version, it is an installed copy that is meant.
    if let Some((project, folder)) = context.project.as_ref().zip(folder)
        && request == request.name.clone().into()
    {
        project.forget(&request.name)?;
        let path = folder.path.display();
        println!(
            "Took it out of {}, and left {path} as it is",
            shown(project)
        );
        return Ok(());
    }
    let asked = dependencies.and_then(|all| all.requests().find(|one| one.name == request.name));
    let is_meant = |asked: &Request| request == *asked || request == asked.name.clone().into();
    let is_only_listed = match &asked {
        Some(asked) => is_meant(asked) && context.store.find(asked)?.is_none(),
        None => false,
    };
    let removed = match context.store.remove(&request, force) {
        // So a removal that was cut short can be repeated.
        Err(error) if error.code == Code::NotFound && is_only_listed => Vec::new(),
        removed => removed?,
    };
    for one in &removed {
        println!("Removed {}", one.id());
    }
    if let Some((project, asked)) = context.project.as_ref().zip(asked)
        && (is_only_listed
            || removed
                .iter()
                .any(|one| asked.accepts(&one.name, &one.version)))
        && context.store.find(&asked)?.is_none()
    {
        project.forget(&asked.name)?;
        println!("Took it out of {}", shown(project));
    }
    Ok(())
}

pub fn pack(context: &Context, folder: &Path, out: &Path, registry: Option<&Path>) -> Result<()> {
    let packed = sno_packages::pack(folder, &context.store)?;
    packed.warnings.iter().for_each(|warning| warn(warning));
    let (verb, path) = match registry {
        Some(registry) => ("Published", sno_packages::publish(&packed, registry)?),
        None => ("Packed", packed.save(out)?),
    };
    println!(
        "{verb} {} as {}",
        packed.package.id(),
        tidy(&path).display()
    );
    for (file, bytes) in &packed.files {
        println!("  {file} ({bytes} bytes)");
    }
    for (file, reason) in &packed.omitted {
        println!("Left out {file:?}: {reason}");
    }
    println!("SHA-256: {}", packed.sha256);
    Ok(())
}

fn announce(installer: &mut Installer) {
    installer
        .warnings
        .drain(..)
        .for_each(|warning| warn(&warning));
    for Added { package, is_new } in installer.added.drain(..) {
        let verb = if is_new {
            "Installed"
        } else {
            "Already installed:"
        };
        println!("{verb} {}{}", package.id(), show::needs(&package));
    }
}

/// Whether the project is this very package, which must not come to depend on itself.
fn describes(project: &Project, package: &Package) -> bool {
    Manifest::read(project.manifest_path()).is_ok_and(|own| own.package.name == package.name)
}

fn shown(project: &Project) -> String {
    let path = project.manifest_path();
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here)
        .unwrap_or(path)
        .display()
        .to_string()
}

fn tidy(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
