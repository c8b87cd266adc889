"""Snapshots, copies, pickles and saved files."""
