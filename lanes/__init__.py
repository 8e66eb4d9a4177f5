"""Carry out a plan: worktrees, branches, draft PRs and their clean-up."""
