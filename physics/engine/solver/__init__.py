"""Solving and moving: soft.py and lite.py, and the passes that they call."""
