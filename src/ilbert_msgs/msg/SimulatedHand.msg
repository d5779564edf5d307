# A hand in the simulated cell. It leaves when these stop coming.
geometry_msgs/Point position  # between the fingertips
string holding  # the object that it carries, or empty for an open hand
