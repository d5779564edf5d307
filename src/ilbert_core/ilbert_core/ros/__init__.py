"""What every node shares: the topics, the conversions between messages and values, and a node's process."""
