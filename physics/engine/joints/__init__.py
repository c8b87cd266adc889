"""One file a joint, each built from a link and rows, and written once for both solvers."""
