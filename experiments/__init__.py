"""A binary for each result: flags plus one call."""
