"""The delivery queue, and the senders that it uses."""
