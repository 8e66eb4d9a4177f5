"""Time and memory, each beside its baseline. docs/measurements.md#speed gives the method."""
