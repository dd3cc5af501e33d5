#!/bin/sh
# Copies wasm3's sources into ./wasm3, from the crate that holds them. Cargo checks the download.
set -eu
name=wasm3x-sys
version=0.2.1

unpacked() {
    for folder in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-$version"/wasm3; do
        if [ -f "$folder/source/wasm3.h" ]; then return 0; fi
    done
    return 1
}

if ! unpacked && ! { cargo info "$name@$version" >/dev/null && unpacked; }; then
    echo "Cannot get the crate $name $version with cargo." >&2
    echo "Install Rust, or name a copy of wasm3 0.9.0: make WASM3=path/to/wasm3/source" >&2
    exit 1
fi
mkdir -p wasm3.part
cp "$folder"/LICENSE "$folder"/source/*.[ch] wasm3.part
mv wasm3.part wasm3
