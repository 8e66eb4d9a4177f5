"""Turn evidence into findings."""
