"""Workspace and snapshot files."""
