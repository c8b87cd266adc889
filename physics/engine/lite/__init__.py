"""Box2D-Lite's step. Start with step.py; it can be read alone."""
