//! The memory limit of a container, or of a service, on Linux.

use std::path::{Path, PathBuf};

/// The lowest limit of this process's cgroup and of those above it, in either version.
pub(super) fn cgroup_limit(read: &dyn Fn(&Path) -> Option<String>) -> Option<usize> {
    let groups = read(Path::new("/proc/self/cgroup"))?;
    let mounts = read(Path::new("/proc/self/mountinfo"))?;
    let mut limits = Vec::new();
    for mount in mounts.lines().filter_map(Mount::parse) {
        let Some(own) = groups.lines().find_map(|line| mount.folder_of(line)) else {
            continue;
        };
        let files: &[&str] = if mount.is_v2 {
            &["memory.max", "memory.high"]
        } else {
            &["memory.limit_in_bytes"]
        };
        for folder in own.ancestors().take_while(|it| it.starts_with(mount.point)) {
            let texts = files.iter().filter_map(|file| read(&folder.join(file)));
            // Version 2 writes `max` for no limit.
            limits.extend(texts.filter_map(|text| text.trim().parse::<usize>().ok()));
        }
    }
    limits.into_iter().min()
}

/// A cgroup file system that can limit memory.
struct Mount<'a> {
    /// The group that it shows at its top. In a container, that is the container's own.
    root: &'a Path,
    point: &'a Path,
    is_v2: bool,
}

impl Mount<'_> {
    /// From a line of `mountinfo`.
    fn parse(line: &str) -> Option<Mount<'_>> {
        let (place, kind) = line.split_once(" - ")?;
        let is_v2 = match kind.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if names_memory(options) => false,
            _ => return None,
        };
        let mut paths = place.split(' ').skip(3).map(Path::new);
        Some(Mount {
            root: paths.next()?,
            point: paths.next()?,
            is_v2,
        })
    }

    /// Where the group in a line of `/proc/self/cgroup` is, if it is of this hierarchy.
    fn folder_of(&self, line: &str) -> Option<PathBuf> {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let is_ours = if self.is_v2 {
            controllers.is_empty()
        } else {
            names_memory(controllers)
        };
        if !is_ours {
            return None;
        }
        let inside = Path::new(group).strip_prefix(self.root);
        Some(self.point.join(inside.unwrap_or(Path::new(""))))
    }
}

fn names_memory(controllers: &str) -> bool {
    controllers.split(',').any(|name| name == "memory")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<usize> {
        let own = [
            ("/proc/self/cgroup", groups),
            ("/proc/self/mountinfo", mounts),
        ];
        cgroup_limit(&|path| {
            let mut all = own.iter().chain(files);
            let (_, text) = all.find(|(name, _)| Path::new(name) == path)?;
            Some(format!("{text}\n"))
        })
    }

    #[test]
    fn version_2_takes_the_lowest_limit_on_the_way_up() {
        let mounts = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate";
        let files = [
            ("/sys/fs/cgroup/a/b/memory.max", "max"),
            ("/sys/fs/cgroup/a/b/memory.high", "900"),
            ("/sys/fs/cgroup/a/memory.max", "700"),
            ("/sys/fs/cgroup/other/memory.max", "1"),
        ];
        assert_eq!(limit("0::/a/b", mounts, &files), Some(700));
        assert_eq!(limit("0::/a/b", mounts, &files[..2]), Some(900));
        assert_eq!(limit("0::/a/b", mounts, &files[..1]), None);
        let in_a_container = [("/sys/fs/cgroup/memory.max", "500")];
        assert_eq!(limit("0::/", mounts, &in_a_container), Some(500));
    }

    #[test]
    fn version_1_is_found_on_a_host_and_in_a_container() {
        let groups = "5:cpu,cpuacct:/elsewhere\n4:memory:/docker/f00\n0::/";
        let mounts = |root| {
            format!(
                "31 23 0:27 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n\
                 32 23 0:28 {root} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory"
            )
        };
        let files = [
            (
                "/sys/fs/cgroup/memory/docker/f00/memory.limit_in_bytes",
                "300",
            ),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "800"),
        ];
        assert_eq!(limit(groups, &mounts("/"), &files), Some(300));
        assert_eq!(limit(groups, &mounts("/docker/f00"), &files), Some(800));
    }
}
