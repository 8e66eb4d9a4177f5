"""Readers of test reports, one for each format."""
