"""Bodies, contacts and pins as flat arrays, solved many at a time."""
