"""What only ansible-playbook and AWX need."""
