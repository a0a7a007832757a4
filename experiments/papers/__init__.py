"""What the binaries of both papers share: a run's clock and result file, and their samples."""
