"""What can be done with sessions. The commands, the dashboard and MCP all call this, so each check stands once."""
