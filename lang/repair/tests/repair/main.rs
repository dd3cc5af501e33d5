//! The repair loop, the fixes that it applies, and the catalogue of errors.

mod catalogue;
mod rounds;
