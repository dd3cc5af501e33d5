"""Runs a WASI command in Wasmtime, with the working directory open to it: wasi.py FILE [ARGS]"""

import sys

import wasmtime


def main() -> int:
    config = wasmtime.WasiConfig()
    config.argv = sys.argv[1:]
    config.inherit_env()
    config.inherit_stdin()
    config.inherit_stdout()
    config.inherit_stderr()
    config.preopen_dir(".", ".")
    store = wasmtime.Store()
    store.set_wasi(config)
    linker = wasmtime.Linker(store.engine)
    linker.define_wasi()
    start = linker.instantiate(store, wasmtime.Module.from_file(store.engine, sys.argv[1])).exports(store)["_start"]
    assert isinstance(start, wasmtime.Func)
    try:
        start(store)
    except wasmtime.ExitTrap as ending:
        return ending.code
    return 0


if __name__ == "__main__":
    sys.exit(main())
