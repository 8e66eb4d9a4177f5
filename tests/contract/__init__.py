"""What release 0.1.0 (commit 819bc99) offered, checked from outside. Nothing here imports the product."""
