//! Chunks, indexes and search.
