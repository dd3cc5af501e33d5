//! Rules for devices.
