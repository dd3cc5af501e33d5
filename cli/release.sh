#!/bin/sh
# Writes snod-VERSION-SYSTEM-PROCESSOR.tar.gz and its checksum, and prints the archive's path.
set -eu

usage() {
    cat <<'TEXT'
Usage: cli/release.sh [--from DIR] [--out DIR]

  --from DIR   pack the programs that are already built in DIR, in place of a release build
  --out DIR    where the archive goes (default: target/dist)
TEXT
}

fail() {
    echo "release.sh: $1" >&2
    exit "${2:-1}"
}

checkout=$(CDPATH='' cd -- "$(dirname "$0")/.." && pwd)
built=
out=$checkout/target/dist
while [ $# -gt 0 ]; do
    case $1 in
    --from) built=${2:?--from needs a folder} ;;
    --out) out=${2:?--out needs a folder} ;;
    -h | --help) usage && exit 0 ;;
    *) usage >&2 && fail "unknown argument: $1" 2 ;;
    esac
    shift 2
done

if [ -z "$built" ]; then
    "$checkout/cli/build.sh" --target-dir "$checkout/target" >&2
    built=$checkout/target/release
fi
[ -x "$built/sno" ] || fail "$built holds no program called sno" 2

version=$("$built/sno" --version)
name=snod-${version#sno }-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The installer checks that all three programs run, and that they are of one version.
SNO_HOME=$work/$name "$built/sno" mcp-install --local "$built" >/dev/null
(cd "$checkout" && cp -R LICENSE README.md install.sh docs systemd config/config.example.toml "$work/$name/")
chmod -R u+w,go+rX,go-w "$work/$name"

case $(tar --version) in
*GNU*) set -- --owner=0 --group=0 --numeric-owner --sort=name ;;
*) set -- --uid 0 --gid 0 --numeric-owner ;;
esac
(
    cd "$work"
    COPYFILE_DISABLE=1 tar -czf "$name.tar.gz" "$@" "$name"
    { sha256sum "$name.tar.gz" 2>/dev/null || shasum -a 256 "$name.tar.gz"; } >"$name.tar.gz.sha256"
)
mkdir -p "$out"
mv "$work/$name.tar.gz" "$work/$name.tar.gz.sha256" "$out/"
echo "$out/$name.tar.gz"
