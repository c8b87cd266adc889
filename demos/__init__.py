"""The demos: scenes, a viewer for them, a lesson on separating axes, and three games."""
