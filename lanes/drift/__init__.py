"""Find the release of a dependency that broke a check, by putting back the versions of the last green run."""
