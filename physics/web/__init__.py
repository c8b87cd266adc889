"""Building the engine, and games, for the browser. The `physics-web` command is its interface."""
