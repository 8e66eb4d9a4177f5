"""Models, config, the ledger and its store."""
