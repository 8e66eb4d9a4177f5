"""Set a checkout up once for each set of dependencies, by the config's `setup` or by a job's steps."""
