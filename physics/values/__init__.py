"""What needs no world: vectors, geometry, and checks on arguments and documents."""
