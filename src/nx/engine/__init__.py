"""Running a play: in this process, or through ansible-runner."""
