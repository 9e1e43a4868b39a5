"""From one command with keys to many jobs on many nodes."""
