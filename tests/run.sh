#!/usr/bin/env bash
# Installs what the tests need, then runs them. Arguments go to `cargo test` in place of
# `--workspace`, as in: tests/run.sh -p sno --test service
set -euo pipefail
cd "$(dirname "$0")/.."

. tests/tools.sh
[ $# -gt 0 ] || set -- --workspace
exec cargo test --locked --no-fail-fast "$@"
