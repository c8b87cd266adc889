"""Vectors, constants, records, and the names that guide the build."""
