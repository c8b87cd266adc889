"""Which shapes touch, from step to step."""
