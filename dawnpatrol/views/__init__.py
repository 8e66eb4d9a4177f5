"""Terminal and job-summary output."""
