//! The JavaScript standard library and the shell globals of gearbox.
