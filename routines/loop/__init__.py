"""The runner kept open in a terminal, with routines that have no file."""
