"""Readers of raw logs, one for each tool, and the fallback for the rest."""
