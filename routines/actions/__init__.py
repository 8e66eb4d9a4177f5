"""Routines on GitHub Actions, where starting, executing and finishing a run are separate jobs."""
