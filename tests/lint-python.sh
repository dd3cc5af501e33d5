#!/usr/bin/env bash
# Runs ruff on all Python, and mypy --strict on all but the programs that the benchmarks time.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/tools.sh

ruff check .
ruff format --check --quiet --exclude '*.md' .

# Scripts import their neighbours, so each folder is checked by itself.
find . \( -name target -o -name node_modules -o -name '.?*' -o -path ./tests/bench/programs \) -prune \
    -o -name '*.py' -exec dirname {} \; | sort -u | while read -r folder; do
    echo "mypy $folder"
    (cd "$folder" && mypy --strict ./*.py)
done
