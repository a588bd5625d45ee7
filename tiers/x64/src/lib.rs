//! Executable memory, assembler and calling convention shared by the gearbox tiers.
