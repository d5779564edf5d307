# What a selector has chosen.
string active  # the motor behaviour
string[] beside  # the non-motor behaviours that run with it
string[] passed_over  # those whose requirements do not hold now, however high their utilities
string[] behaviours
float64[] utilities  # one for each of `behaviours`
