//! `sno build-index`.

use std::path::PathBuf;

use sno_config::Settings;
use sno_rag::{Result, Retriever, pack};

use super::progress::Progress;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder [default: the project]
    dir: Option<PathBuf>,
    /// Write a pack here instead: a folder, or an archive if it ends in .tar.gz
    #[arg(long, value_name = "PACK")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, settings: &Settings) -> Result<()> {
    let root = super::project_root(arguments.dir.as_deref())?.ok_or_else(super::no_project)?;
    let progress = Progress::on_terminal_only();
    if let Some(out) = &arguments.out {
        let manifest = pack::build(&settings.home, &root, out, &progress)?;
        progress.clear();
        let vectors = match manifest.embedder {
            Some(embedder) => format!("with vectors from {}", embedder.name),
            None => "without vectors, as no model is installed".to_owned(),
        };
        println!(
            "Packed {} chunks into {}, {vectors}",
            manifest.chunks,
            out.display()
        );
        return Ok(());
    }
    let summary = Retriever::new(settings).index(&root, &progress)?;
    progress.clear();
    super::warn(&summary.notes);
    println!(
        "{} chunks in {} files of {} (files read: {}, chunks embedded: {})",
        summary.chunks,
        summary.files,
        root.display(),
        summary.files_read,
        summary.chunks_embedded
    );
    Ok(())
}
