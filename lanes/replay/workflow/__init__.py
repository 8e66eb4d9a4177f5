"""Read workflow files, and decide what a job needs. Nothing here runs anything."""
