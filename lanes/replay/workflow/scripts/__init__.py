"""Read what a step's shell script runs."""
