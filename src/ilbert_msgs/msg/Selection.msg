# What a selector has chosen.
string active  # the motor behaviour
string[] beside  # the non-motor behaviours that run with it
string[] behaviours
float64[] utilities  # one for each of `behaviours`; one whose requirement fails is passed over, however high
