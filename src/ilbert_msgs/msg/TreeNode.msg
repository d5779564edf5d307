string address  # "0" for the root, "0.2" for its third child, and so on
string kind  # sequence, fallback, check or action
string text
