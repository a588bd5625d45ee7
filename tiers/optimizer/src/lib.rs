//! The sea-of-nodes compiler of gearbox.
