//! `lang/ide` on small projects. The language suite also renames every name of its programs, and
//! makes every request of them while they are half typed.

mod annotating;
mod completing;
mod describing;
mod every_position;
mod fixture;
mod freshness;
mod importing;
mod names;
mod renaming;
mod requests;
mod signatures;
mod typing;
