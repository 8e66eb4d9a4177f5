"""What `dawnpatrol init` writes, and the scripts that its workflow runs."""
