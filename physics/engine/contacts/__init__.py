"""What lasts from step to step: pairs, their events, and sleep."""
