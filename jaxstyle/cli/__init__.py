"""The `jaxstyle` command. Flags are read here and nowhere else in the package."""
