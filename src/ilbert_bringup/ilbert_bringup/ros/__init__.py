"""The parts of commands and benchmarks that talk to the nodes."""
