//! Compiles JavaScript source to gearbox bytecode.
