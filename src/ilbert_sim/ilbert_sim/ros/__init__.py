"""The simulated cell and its camera as ROS 2 nodes."""
