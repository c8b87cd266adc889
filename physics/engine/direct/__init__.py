"""The direct solver: constraints solved together, by a sparse factoring."""
