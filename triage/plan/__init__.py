"""Turn findings into a plan: rank, eligibility and budget."""
