"""When things run and how runs end."""
