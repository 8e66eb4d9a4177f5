"""Look and decide. Nothing in this package writes."""
