"""Time and memory, each beside its baseline. docs/performance.md gives the method."""
