"""The only doors out: git, GitHub, subprocesses and HTTP."""
