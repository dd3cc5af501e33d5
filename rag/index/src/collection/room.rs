//! How many more chunks a collection may take, shared by the threads that read files.

use std::sync::Mutex;

use super::Document;
use crate::lock;

pub struct Room(Mutex<Left>);

struct Left {
    chunks: usize,
    /// A new file did not fit, so no further one is read.
    is_closed: bool,
}

impl Room {
    pub fn new(chunks: usize) -> Room {
        let is_closed = false;
        Room(Mutex::new(Left { chunks, is_closed }))
    }

    /// The document, if it fits in place of the chunks that are `held` of its file. Those leave
    /// either way.
    pub fn admit(&self, held: usize, read: impl FnOnce() -> Document) -> Option<Document> {
        if held == 0 && lock(&self.0).is_closed {
            return None;
        }
        let document = read();
        let mut left = lock(&self.0);
        left.chunks += held;
        let rest = left.chunks.checked_sub(document.chunks.len());
        left.is_closed |= rest.is_none() && held == 0;
        left.chunks = rest?;
        Some(document)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use crate::Unobserved;
    use crate::collection::Collection;
    use crate::project::read::Reader;
    use crate::project::tree::Tree;

    #[test]
    fn neither_many_files_at_once_nor_growing_ones_pass_the_bound() {
        let folder = tempfile::tempdir().unwrap();
        let mut tree = Tree::new(
            folder.path(),
            sno_files::Policy::new("/dev/null".as_ref(), &[]),
        );
        let mut index = Collection::in_memory(None);
        let front_end = sno_toolchain::FrontEnd::new(&sno_config::Settings::defaults(
            sno_config::Home::at("/dev/null"),
        ));
        index.most_chunks = 100;
        for (sections, held, is_full) in [(30, 90, true), (101, 0, true), (10, 100, false)] {
            for file in 0..10 {
                let path = folder.path().join(format!("{file}.md"));
                fs::write(path, "# a\n".repeat(sections)).unwrap();
            }
            tree.view.refresh();
            index
                .follow(&Reader::new(&tree, &front_end), &Unobserved)
                .unwrap();
            assert_eq!((index.len(), !index.notes().is_empty()), (held, is_full));
        }
    }
}
