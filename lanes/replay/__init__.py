"""Repeat a workflow job's steps in a throw-away checkout."""
