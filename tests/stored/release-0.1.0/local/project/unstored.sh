# Keeps the run from storing its end.
touch .git/refs/dawnpatrol/local.lock
echo finished
