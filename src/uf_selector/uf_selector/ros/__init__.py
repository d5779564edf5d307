"""The selector as a ROS 2 node. Nothing outside this folder needs ROS."""
