# One of the task's objects: the centre of its bounding box, in the robot's base frame.
string name
geometry_msgs/Pose pose
float64 unseen  # seconds since it was last seen; always 0 in Tracks
