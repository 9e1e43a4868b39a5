"""Which coding agent lives in a pane, and what it is doing. Nothing here talks to a node."""
