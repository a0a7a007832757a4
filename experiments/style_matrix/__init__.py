"""A binary for each table and figure of Huang et al.; docs/style-matrix.md shows the results."""
