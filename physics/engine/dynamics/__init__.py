"""From contacts and joints to velocities and moves."""
