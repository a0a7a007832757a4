"""Speed comparisons with PyTorch. They need the `benchmarks` extra."""
