"""Reading what users write: YAML and JSON within limits, and mappings whose errors say where."""
