"""Seeded mornings of the real command under faults. docs/measurements.md#faults gives the method."""
