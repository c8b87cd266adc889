"""Geometry that knows no world: AABBs, the broad phase, separating axes, clipping, rays and times of impact."""
