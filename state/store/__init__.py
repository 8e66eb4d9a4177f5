"""Read and write the state commit."""
