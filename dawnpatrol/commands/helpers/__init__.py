"""Code that only commands use."""
