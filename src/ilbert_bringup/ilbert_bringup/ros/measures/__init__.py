"""The benchmarks that run on the real nodes."""
