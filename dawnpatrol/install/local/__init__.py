"""Heartbeats on this machine: cron and systemd."""
