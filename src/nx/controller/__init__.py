"""The resident process that serves commands, and the way to it. Keep this file empty: every command imports it."""
