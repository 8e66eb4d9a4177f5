"""From bytes to clean lines: compression, encodings, size, and the marks that CI systems add."""
