//! What JavaScript syntax needs at run time: classes, iteration, generators, promises, eval and modules.
