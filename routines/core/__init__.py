"""What triage and routines share: the workspace, opening state, locks and crash recovery."""
