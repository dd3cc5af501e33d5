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

here=$(CDPATH='' cd -- "$(dirname "$0")" && pwd)
if [ -z "$built" ] && [ -f "$here/Cargo.toml" ]; then
    built=${CARGO_TARGET_DIR:-$here/target}
    case $built in /*) ;; *) built=$PWD/$built ;; esac
    "$here/cli/build.sh" --target-dir "$built"
    built=$built/release
fi
# A release archive holds the programs beside this script.
built=${built:-$here/bin}

[ -x "$built/sno" ] || fail "$built holds no program called sno" 2
"$built/sno" mcp-install
bin=${SNO_HOME:-$HOME/.sno}/bin
case $bin in
/*) ;;
\~/*) bin=$HOME/${bin#\~/} ;;
*) bin=$PWD/$bin ;;
esac

requests='{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"install.sh","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"eval","arguments":{"code":"sum [x * x | x <- [1..10]]"}}}'
# The shim's log goes with its replies, so that a failure shows its cause.
replies=$(printf '%s\n' "$requests" | MCP_READY_FILE='' "$bin/synoema-mcp" --transport stdio 2>&1) || true
printf '\nAn MCP exchange with %s:\n' "$bin/synoema-mcp"
printf '%s\n' "$requests" | sed 's/^/  > /'
printf '%s\n' "$replies" | sed '/^mcp:ready /d; /^mcp:shutdown /d; s/^/  < /'
case $replies in
*'385 : Int'*) ;;
*) fail "the daemon did not give the expected answer. Run: $bin/sno doctor" ;;
esac

if [ -n "$with_rag" ]; then
    echo
    "$bin/sno" rag install || fail "snod is installed, but no model is. Try again with: $bin/sno rag install"
fi

cat <<TEXT

Installed. Next:
  export PATH="$bin:\$PATH"
  sno setup claude-code    # in your project; or claude, cursor, cline, zed, vscode, codex
  sno doctor
TEXT
