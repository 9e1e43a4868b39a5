"""What `watch` does for agents that nobody is looking at."""
