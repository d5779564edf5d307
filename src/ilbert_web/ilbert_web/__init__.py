"""The tablet page and its rosbridge endpoint."""
