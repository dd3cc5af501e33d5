//! sno-transports
