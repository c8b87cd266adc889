"""Finding what overlaps: the broad phase, separating axes, clipping, sweeps and queries."""
