"""The public classes. They check arguments, and read and write state."""
