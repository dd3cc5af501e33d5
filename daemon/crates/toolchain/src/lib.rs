//! sno-toolchain
