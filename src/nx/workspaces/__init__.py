"""Workspaces and snapshots, as the commands show them."""
