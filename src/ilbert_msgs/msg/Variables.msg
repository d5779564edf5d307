# Named state variables for a selector.
string[] names
float64[] values
