//! The template compiler of gearbox.
