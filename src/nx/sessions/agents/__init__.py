"""Coding agents across the fleet."""
