"""Replay past CI through the real triage, a morning at a time, with nothing written."""
