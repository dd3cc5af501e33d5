//! sno-exec
