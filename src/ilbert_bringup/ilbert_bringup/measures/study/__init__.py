"""The paper's user study, repeated with generated teachers in the simulated cell."""
