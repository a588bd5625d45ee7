//! The passes that rewrite loops.

pub mod licm;
