"""Publish a lane's branch and draft, and close them when the episode ends."""
