"""A fast model of the cell with a person in it, on which the cell's selector is trained."""
