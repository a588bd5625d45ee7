//! Values, heap, objects, caches, interpreter and tiering of the gearbox engine.
