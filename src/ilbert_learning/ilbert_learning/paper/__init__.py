"""The method of Scherf et al. 2023, as published: the baseline that ours is measured against."""
