"""Find the compilers and interpreters that a job's set-up actions ask for."""
