# shellcheck shell=bash
# Source this from bash to get the environment of the tests: . tests/tools.sh
# It installs whatever is missing from the lists in tests/tools/, and is quick when nothing is.

sno_checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export SNO_TEST_TOOLS=${SNO_TEST_TOOLS:-$sno_checkout/target/tools}
export PATH=$SNO_TEST_TOOLS/bin:$SNO_TEST_TOOLS/python/bin:$SNO_TEST_TOOLS/npm/node_modules/.bin:$PATH:$HOME/.cargo/bin
export NODE_PATH=$SNO_TEST_TOOLS/npm/node_modules
export RUFF_CACHE_DIR=$SNO_TEST_TOOLS/cache/ruff MYPY_CACHE_DIR=$SNO_TEST_TOOLS/cache/mypy
"$sno_checkout/tests/tools/install.sh"
