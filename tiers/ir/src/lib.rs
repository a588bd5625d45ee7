//! What both optimizing tiers of gearbox share.
