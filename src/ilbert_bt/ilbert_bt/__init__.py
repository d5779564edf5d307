"""A skill as a ticking behaviour tree."""
