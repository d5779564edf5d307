# One button under a question.
string reply  # yes, other, show, retry, absent, inside or quit
string label
string explanation
string[] objects  # to highlight with it
