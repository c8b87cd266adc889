"""The numerics: constraints in lanes for iteration, and in rows for the direct solver."""
