"""Groups of bodies: the mechanisms that joints make, and the islands that sleep together."""
