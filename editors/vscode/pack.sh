#!/usr/bin/env bash
# Packs the extension: pack.sh [--no-install] [OUT.vsix]
# It needs Node 22 or later. With --no-install, it uses the node_modules that is already there.
set -euo pipefail

fail() { echo "pack.sh: $*" >&2 && exit 2; }

install=true
if [ "${1:-}" = --no-install ]; then
    install=false
    shift
fi
[[ $# -le 1 && ${1:-} != -* ]] || fail "usage: pack.sh [--no-install] [OUT.vsix]"
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here/synoema.vsix}
[[ $out = /* ]] || out=$PWD/$out

command -v npm >/dev/null || fail "npm was not found. Install Node 22 or later"
[ "$(node -p 'parseInt(process.versions.node)')" -ge 22 ] ||
    fail "Node $(node --version) is too old for vsce. Install Node 22 or later"

cd "$here"
if $install; then
    npm ci --loglevel=error --no-audit --no-fund --ignore-scripts
fi
npm run --silent package -- --out "$out"
