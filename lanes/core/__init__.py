"""What every step of a lane uses: worktrees, commits and the shared budget."""
