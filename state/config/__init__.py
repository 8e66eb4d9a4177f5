"""The config file and routine files."""
