"""What the benchmarks in `bench/` measure, apart from those that need the nodes, in `ros/measures/`."""
