"""Stand in for a hosted runner: its folders, its programs, and its way of running one step."""
