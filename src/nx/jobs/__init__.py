"""Queueing jobs, and moving them between nodes."""
