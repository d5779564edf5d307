"""The chapter's example: a round robot carries goods about an office floor."""
