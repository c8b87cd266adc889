"""What SoftSolver and LiteSolver share."""
