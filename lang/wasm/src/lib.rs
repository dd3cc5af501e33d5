//! sno-wasm
