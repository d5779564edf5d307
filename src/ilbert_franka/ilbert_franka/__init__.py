"""The arm: kinematics, motions for the verbs, the guard and the franky driver."""
