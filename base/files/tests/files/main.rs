//! Roots, what they keep closed, walks, live views, and replacing files.

mod closed;
mod replace;
mod root;
mod view;
mod walk;
