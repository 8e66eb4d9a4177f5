"""The values that move through the pipeline and are stored."""
