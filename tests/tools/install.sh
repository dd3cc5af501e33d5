#!/usr/bin/env bash
# Installs the packages that the files beside this one list. Debian's go into the system, and the
# rest under $SNO_TEST_TOOLS. tests/tools.sh calls it, with those folders already on PATH.
set -euo pipefail
lists=$(cd "$(dirname "$0")" && pwd)
tools=${SNO_TEST_TOOLS:?source tests/tools.sh instead of running this}
node_version=22.23.3

say() { echo "tests: $*" >&2; }
fail() { say "$@" && exit 1; }
has() { command -v "$1" >/dev/null; }
entries() { sed 's/#.*//; s/ *$//; /^$/d' "$lists/$1"; }

# Runs install_$1 unless its last success, in this very folder, covered every line of the list $2.
when_changed() {
    local stamp=$tools/$1.installed wanted
    wanted=$(echo "$tools" && entries "$2" | sed 's/,$//')
    [ ! -f "$stamp" ] || grep -qvxFf "$stamp" <<<"$wanted" || return 0
    say "installing the packages of tests/tools/$2"
    "install_$1"
    echo "$wanted" >"$stamp"
}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

install_debian() {
    if ! has apt-get; then
        say "this is not Debian, so install the equivalents of these yourself: $*"
        return
    fi
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        has sudo || fail "there is no sudo. As root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing Debian's ${missing[*]}"
    "${apt[@]}" update || say "apt-get update failed; trying the package lists that are there"
    # Debian's emulators cannot stand beside a qemu-utils from the backports. Rather than lose that
    # package, take Debian's own version of it.
    local plan version
    plan=$(LC_ALL=C apt-get --simulate install --no-install-recommends "${missing[@]}") || true
    if grep -q '^Remv qemu-utils ' <<<"$plan"; then
        version=$(apt-cache madison qemu-user | awk 'NR == 1 { print $3 }')
        say "qemu-utils becomes version $version, to match the emulators"
        missing+=(--allow-downgrades "qemu-utils=$version")
    fi
    "${apt[@]}" install -y --no-install-recommends --no-remove "${missing[@]}" ||
        fail "apt-get could not install ${missing[*]}"
}

install_conda() {
    local spec programs program specs=()
    while read -r spec programs; do specs+=("$spec"); done < <(entries conda.txt)
    local verb=create
    [ ! -d "$tools/conda/conda-meta" ] || verb=install
    micromamba "$verb" -q -y -p "$tools/conda" --override-channels -c conda-forge "${specs[@]}" </dev/null
    # Only the named programs go on PATH: their dependencies must not hide the system's.
    while read -r spec programs; do
        for program in $programs; do ln -sf "../conda/bin/$program" "$tools/bin/$program"; done
    done < <(entries conda.txt)
}

# Node also comes as an npm package. The other programs have no second source.
do_without_conda() {
    has npm || install_debian npm
    has npm || fail "npm was not found. Install Node 22 or later"
    if [ "$(node -p 'parseInt(process.versions.node)')" -lt 22 ]; then
        say "installing Node $node_version"
        npm install --silent --no-audit --no-fund --ignore-scripts=false --prefix "$tools/node" "node@$node_version"
        ln -sf ../node/node_modules/node/bin/node "$tools/bin/node"
        hash -r
    fi
    local spec programs program
    while read -r spec programs; do
        for program in $programs; do
            has "$program" || say "$program is missing, so the tests that need it will fail." \
                "Put it on PATH, or install micromamba, which gets it from conda-forge (${spec%%=*})."
        done
    done < <(entries conda.txt)
}

install_python() {
    [ -x "$tools/python/bin/pip" ] || python3 -m venv --clear "$tools/python"
    "$tools/python/bin/python" -m pip install -q -r "$lists/requirements.txt"
}

install_npm() {
    mkdir -p "$tools/npm"
    cp "$lists/package.json" "$tools/npm/"
    (cd "$tools/npm" && npm install --loglevel=error --no-audit --no-fund --ignore-scripts)
}

# What builds, lints and tests the extension, at the versions of its lock file.
install_vscode() {
    local source=$lists/../../editors/vscode
    ! cmp -s "$source/package-lock.json" "$tools/vscode.installed" || return 0
    say "installing the packages of editors/vscode/package-lock.json"
    mkdir -p "$tools/vscode"
    cp "$source/package.json" "$source/package-lock.json" "$tools/vscode/"
    (cd "$tools/vscode" && npm ci --loglevel=error --no-audit --no-fund --ignore-scripts)
    cp "$source/package-lock.json" "$tools/vscode.installed"
}

has cargo || fail "cargo was not found. Install Rust 1.95 or later from https://rustup.rs"
mkdir -p "$tools/bin"
# Checkouts may share one folder of tools.
if has flock; then
    exec 9>"$tools/lock"
    flock 9
fi

# shellcheck disable=SC2046 # One word for each package.
install_debian $(entries debian.txt)
if has micromamba; then when_changed conda conda.txt; else do_without_conda; fi
hash -r
when_changed python requirements.txt
when_changed npm package.json
install_vscode
