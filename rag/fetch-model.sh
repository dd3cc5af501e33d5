#!/bin/sh
# Downloads the default embedding model into DIR, for SNO_BUNDLE_MODEL. Exits 1 if it cannot be had.
set -eu

fail() {
    echo "fetch-model.sh: $1" >&2
    exit "${2:-1}"
}

[ $# -eq 1 ] || fail "usage: rag/fetch-model.sh DIR" 2
folder=$1
model=minishlab/potion-base-8M
address=${HF_ENDPOINT:-https://huggingface.co}
address=${address%/}/$model/resolve/main
files="config.json tokenizer.json model.safetensors"

is_whole=yes
for name in $files; do
    [ -s "$folder/$name" ] || is_whole=
done
[ -z "$is_whole" ] || exit 0

command -v curl >/dev/null || fail "curl is needed to download $model"
mkdir -p "$folder"
partial=$(mktemp -d "$folder/.partial.XXXXXX")
trap 'rm -rf "$partial"' EXIT

for name in $files; do
    curl -fsSL --connect-timeout 20 --speed-limit 1000 --speed-time 120 \
        -D "$partial/headers" -o "$partial/$name" "$address/$name" || fail "cannot download $name of $model"
    # The hub gives the SHA-256 of a large file as its tag. The tag of a store that it redirects to sorts first, and loses.
    promised=$(tr -d '"\r' <"$partial/headers" | tr '[:upper:]' '[:lower:]' |
        sed -nE 's/^(x-linked-)?etag: (w\/)?([0-9a-f]{64})$/\1 \3/p' | sort | tail -n 1 | cut -d ' ' -f 2)
    found=$( (sha256sum 2>/dev/null || shasum -a 256) <"$partial/$name" | cut -d ' ' -f 1)
    [ "${promised:-$found}" = "$found" ] || fail "the SHA-256 of $name is $found, but should be $promised"
done
for name in $files; do
    mv "$partial/$name" "$folder/$name"
done
