"""The triage run: read and plan, apply the plan, the inbox, and the four Actions jobs."""
