#!/usr/bin/env bash
# Installs what the tests need, then runs them. Arguments go to `cargo test` in place of
# `--workspace`, as in: tests/run.sh -p sno --test service
set -euo pipefail
cd "$(dirname "$0")/.."

. tests/tools.sh
if [ $# -gt 0 ]; then
    exec cargo test --locked --no-fail-fast "$@"
fi
cargo test --locked --no-fail-fast --workspace
# Only root can act as another user.
if [ "$(id -u)" = 0 ]; then
    cargo test --locked --workspace --test daemon --test files -- --ignored another_user
fi
if [ -n "${SNO_LAB_DATA:-}" ]; then
    cargo test --locked --workspace --test schemas -- --ignored replay::
fi
# All of the above has the default features, as users do. This simulates rules on wasm3.
cargo test --locked --no-fail-fast --workspace --features sno/wasm3 --test rules
