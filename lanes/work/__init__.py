"""Work a lane: reproduce the failure, find its cause, and try the fixers."""
