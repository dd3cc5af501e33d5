#!/bin/sh
# Builds the three programs for release, with the default embedding model inside if it can be had.
# Arguments go to cargo. SNO_BUNDLE_MODEL names another model's folder, or, empty, asks for none.
set -eu
cd "$(dirname "$0")/.."

fail() {
    echo "build.sh: $1" >&2
    exit 1
}

PATH=$PATH:${HOME:-}/.cargo/bin
command -v cargo >/dev/null || fail "cargo was not found. Install Rust 1.95 or later from https://rustup.rs"
compiler=${CC:-cc}
command -v "${compiler%% *}" >/dev/null ||
    fail "no C compiler was found. Install build-essential (Debian), or run xcode-select --install (macOS)"

if [ -z "${SNO_BUNDLE_MODEL+set}" ]; then
    if rag/fetch-model.sh "$PWD/target/potion-base-8M" >&2; then
        export SNO_BUNDLE_MODEL="$PWD/target/potion-base-8M"
    else
        echo "build.sh: building without a model. Search matches words until you run: sno rag install" >&2
    fi
fi
[ -n "${SNO_BUNDLE_MODEL:-}" ] || unset SNO_BUNDLE_MODEL
exec cargo build --release --locked -p sno "$@"
