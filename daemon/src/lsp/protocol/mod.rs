//! The Language Server Protocol's frames, messages, positions and capabilities.

pub mod capabilities;
pub mod frames;
pub mod markup;
pub mod message;
pub mod positions;
