//! Tests of the built binary, in one program so that they link once.
#![allow(dead_code)]

mod world;

mod doctor;
mod explain;
mod install;
mod statusline;

mod usage;
