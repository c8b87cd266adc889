"""SoftSolver's step. Start with step.py."""
