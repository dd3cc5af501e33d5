//! Roots, what they keep closed, walks, live views, and replacing files.

mod address;
mod closed;
mod replace;
mod root;
mod view;
mod walk;
