"""What goes on outside a play: streams from the nodes, over one ssh channel each."""
