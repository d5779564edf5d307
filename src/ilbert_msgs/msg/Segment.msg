# One action in a take, in seconds from the take's start.
string verb  # reach, grasp, carry, release or idle
string object  # empty for idle
float64 start
float64 end
