"""Seeded mornings of the real command under faults. docs/faults.md gives the method."""
