"""Turning contacts and joints into velocities."""
