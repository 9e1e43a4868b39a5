"""Copying files to and from nodes."""
