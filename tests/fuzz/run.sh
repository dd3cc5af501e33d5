#!/usr/bin/env bash
# Fuzzes each named target, or all six, for $FUZZ_SECONDS each. Needs `cargo install cargo-fuzz`.
# A finding is left in target/fuzz/artifacts. The corpus stays in target/fuzz for the next run.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
all=(source translation framing pack package csv)
[ $# -gt 0 ] || set -- "${all[@]}"

# The fuzzer's programs are made here, since `cargo install --git` wants a repository to have one
# package with programs.
project=$checkout/target/fuzz
mkdir -p "$project"
cd "$project"
cp "$checkout/Cargo.lock" .
cat >Cargo.toml <<TOML
[workspace]

[package]
name = "fuzzers"
edition = "2024"
metadata.cargo-fuzz = true

[dependencies]
libfuzzer-sys = "0.4"
sno-fuzz.path = "$checkout/tests/fuzz"

[profile.release]
opt-level = 1

[profile.release.package]
TOML
# No target runs a model, and optimising these would take most of the build.
sed -n 's/^name = "\(tract-.*\|tokenizers\|rustfft\|libsqlite3-sys\)"/\1.opt-level = 0/p' Cargo.lock >>Cargo.toml
for target in "${all[@]}"; do
    printf '\n[[bin]]\nname = "%s"\npath = "%s.rs"\n' "$target" "$target" >>Cargo.toml
    [ -f "$target.rs" ] ||
        echo "#![no_main] libfuzzer_sys::fuzz_target!(|bytes| { sno_fuzz::$target(bytes); });" >"$target.rs"
done

for target in "$@"; do
    mkdir -p "corpus/$target"
    seeds=("$checkout/tests/fuzz/seeds/$target")
    [ "$target" != source ] || seeds+=("$checkout"/tests/{language/programs,repair/tuning} "$checkout/iot/examples")
    # Without a sanitizer, stable Rust will do. Overflow checks and debug assertions are on.
    cargo fuzz run --fuzz-dir . --sanitizer none --codegen-units 16 "$target" "corpus/$target" "${seeds[@]}" -- \
        -max_total_time="${FUZZ_SECONDS:-600}" -max_len=6000 -len_control=10 -timeout=20 -rss_limit_mb=1024
done
