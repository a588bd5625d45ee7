//! The fast SSA compiler of gearbox.
