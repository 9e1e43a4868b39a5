"""An issue for each agent: its news become comments, and replies reach it."""
