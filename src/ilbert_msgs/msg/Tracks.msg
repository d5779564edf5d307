# One camera frame. Objects that were not seen in it are left out.
std_msgs/Header header  # when the frame was taken
geometry_msgs/Point[<=3] hand  # a person's wrist, thumb tip and index tip, or empty
TrackedObject[] objects
float32[] intruders  # x, y, z, x, ... of depth voxels that are not table, object or fixture; the robot's included
string trouble  # in plain words, why these tracks cannot be trusted; the arm holds still until it is empty
