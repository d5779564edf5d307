"""A simulated RGB-D camera on the cell: markers, a rendered hand, motion blur and noise."""
