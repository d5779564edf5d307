"""The simulated cell and generated teachers."""
