"""Read which versions a log shows in use, and say what differs between two logs."""
