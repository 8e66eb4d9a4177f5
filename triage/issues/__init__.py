"""Read issues: join them to failures, find duplicates, and tell their kind."""
