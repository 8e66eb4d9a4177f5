"""The only code that talks to the outside: git, GitHub, subprocesses and HTTP."""
