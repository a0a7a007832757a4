"""A binary for each table and figure of Huang et al.. See docs/results/style-matrix.md."""
