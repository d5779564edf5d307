string active
string[] behaviours
float64[] utilities
