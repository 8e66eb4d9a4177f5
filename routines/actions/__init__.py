"""Routines on GitHub Actions, where a run's halves are separate jobs, and approval by comment."""
