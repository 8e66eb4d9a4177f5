"""Find out by experiment why a test fails only sometimes."""
