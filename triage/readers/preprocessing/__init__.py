"""Turn a file into clean lines: unpack it, limit its size, and remove the marks that CI systems add."""
