"""The ilbert command, replay and benchmarks."""
