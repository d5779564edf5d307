"""Where shots come from: bags, Kinect recordings, a Kinect, and ROS image messages."""
