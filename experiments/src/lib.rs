//! A multi-tier JavaScript JIT workbench.
