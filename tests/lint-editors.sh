#!/usr/bin/env bash
# Runs tsc on the extension's source, and eslint on all TypeScript and JavaScript of editors/.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/tools.sh

# Both look for packages beside the source, and the checkout may be read-only, so they get a copy.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -C editors --exclude node_modules --exclude dist --exclude target -cf - . | tar -C "$copy" -xf -
ln -s "$SNO_TEST_TOOLS/vscode/node_modules" "$copy/node_modules"
cd "$copy"
node_modules/.bin/tsc --project vscode
node_modules/.bin/eslint --max-warnings 0 --config vscode/eslint.config.mjs .
