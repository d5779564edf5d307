# What the executor wants of the arm now. It is repeated, and so is also the heartbeat.
string boot  # from ArmState; the arm obeys no command that was made for an earlier process
uint64 id  # of the goal; a goal is started once, however often it is repeated
string motion  # reach, grasp, carry, release, park, yield or open; empty for "stand still"
string object
geometry_msgs/Pose[<=1] target
TrackedObject[] objects  # where everything is believed to be
bool attended  # a tablet asked for this, so the arm stops when the last tablet has gone
