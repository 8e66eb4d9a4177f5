"""A person's approval of a routine's output."""
