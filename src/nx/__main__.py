"""`python -m nx` runs the command in its own process. Its plays may still go to the controller."""

from nx.client import main

main(use_controller=False)
