//! Proves the contracts of rules.
