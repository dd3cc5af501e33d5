#!/bin/sh
# Starts the `serve` container in the background, and waits until it is healthy.
# Usage: docker/up.sh [PROJECT_FOLDER]
set -eu

fail() {
    echo "up.sh: $1" >&2
    exit "${2:-1}"
}

[ $# -le 1 ] || fail "usage: docker/up.sh [PROJECT_FOLDER]" 2
project=${1:-${SNO_PROJECT_ROOT:-}}
if [ -n "$project" ]; then
    [ -d "$project" ] || fail "$project is no folder. Usage: docker/up.sh [PROJECT_FOLDER]" 2
    SNO_PROJECT_ROOT=$(CDPATH='' cd -- "$project" && pwd)
    export SNO_PROJECT_ROOT
fi
cd "$(dirname "$0")/.."

docker compose version >/dev/null 2>&1 || fail "Docker with Compose 2.20 or later is needed"
if ! docker compose up --build --detach --wait serve; then
    docker compose logs --tail 20 serve >&2 || true
    fail "snod did not become ready"
fi

address=$(docker compose ps --format '{{.Ports}}' serve | grep -o '127\.0\.0\.1:[0-9]*')
echo "snod is ready. Connect with:"
if [ -z "${SNOD_TOKEN:-}" ]; then
    cat <<TEXT
  export SNOD_TOKEN=\$(cd "$PWD" && docker compose exec -T serve snod-entrypoint printenv SNOD_TOKEN 2>/dev/null)
TEXT
fi
echo "  synoema-mcp --connect tcp://$address"
