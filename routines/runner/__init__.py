"""A routine's run: start it on the record, execute its body, and finish it on the record."""
