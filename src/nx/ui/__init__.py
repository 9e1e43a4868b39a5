"""What the person sees and answers."""
