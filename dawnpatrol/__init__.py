"""The commands, and what people see."""
