"""Joints as constraints, written once for both solvers."""
