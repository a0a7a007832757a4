"""What every part runs on: errors, the cache, hosts and devices, storage, and bundles."""
