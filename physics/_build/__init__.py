"""The build: it translates the engine for Cython, finds a compiler, and says how to rebuild."""
