# One camera frame. Objects that were not seen in it are left out.
std_msgs/Header header  # when the frame was taken
geometry_msgs/Point[<=3] hand  # a person's wrist, thumb tip and index tip, or empty
TrackedObject[] objects
geometry_msgs/Point[] intruders  # depth points that are not robot, object, fixture or table
