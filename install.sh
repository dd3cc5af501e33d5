#!/bin/sh
# Builds snod, installs it under $SNO_HOME/bin, and shows one exchange through shim and daemon.
set -eu

usage() {
    cat <<'TEXT'
Usage: ./install.sh [--with-rag] [--from DIR]

  --with-rag   also download an embedding model, for hybrid search
  --from DIR   install the programs that are already built in DIR
TEXT
}

fail() {
    echo "install.sh: $1" >&2
    exit "${2:-1}"
}

built=
with_rag=
while [ $# -gt 0 ]; do
    case $1 in
    --with-rag) with_rag=yes ;;
    --from)
        [ $# -gt 1 ] || fail "--from needs the folder that holds sno, snod and synoema-mcp" 2
        built=$2
        shift
        ;;
    -h | --help) usage && exit 0 ;;
    *) usage >&2 && fail "unknown argument: $1" 2 ;;
    esac
    shift
done

if [ -z "$built" ]; then
    PATH=$PATH:$HOME/.cargo/bin
    command -v cargo >/dev/null || fail "cargo was not found. Install Rust 1.95 or later from https://rustup.rs"
    command -v "${CC:-cc}" >/dev/null ||
        fail "no C compiler was found. Install build-essential (Debian), or run xcode-select --install (macOS)"
    cd "$(dirname "$0")"
    cargo build --release --locked -p sno
    built=${CARGO_TARGET_DIR:-target}/release
fi

[ -x "$built/sno" ] || fail "$built holds no program called sno"
"$built/sno" mcp-install
bin=${SNO_HOME:-$HOME/.sno}/bin
[ -z "$with_rag" ] || "$bin/sno" rag install

requests='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"install.sh","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"eval","arguments":{"code":"sum [x * x | x <- [1..10]]"}}}'
replies=$(printf '%s\n' "$requests" | "$bin/synoema-mcp")
printf '\nAn MCP exchange with %s:\n' "$bin/synoema-mcp"
printf '%s\n' "$requests" | sed 's/^/  > /'
printf '%s\n' "$replies" | sed 's/^/  < /'
case $replies in
*'385 : Int'*) ;;
*) fail "the daemon did not give the expected answer. Run: $bin/sno doctor" ;;
esac

cat <<TEXT

Installed. Next:
  export PATH="$bin:\$PATH"
  sno setup claude-code    # or claude, cursor, cline, zed, vscode, codex
TEXT
