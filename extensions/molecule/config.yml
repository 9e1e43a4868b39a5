---
# The hosts come from the inventory that NX_MOLECULE_INVENTORY names. The test command gives it loopback nodes.
# The scenarios replace tmux.conf and start a session, so give them hosts that are yours to spoil.
prerun: false
ansible:
  executor:
    args:
      ansible_playbook:
        - --inventory=${NX_MOLECULE_INVENTORY}
