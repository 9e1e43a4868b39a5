---
# The configured fleet, as an inventory source.
plugin: nexus.fleet.fleet
