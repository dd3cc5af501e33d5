//! The readers of Python and JavaScript.

mod cpython;
mod render;
