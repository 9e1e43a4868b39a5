"""The fleet's members: joining, leaving, drift and diagnosis."""
