"""The analysis of a user's table, shared by the dashboard, the command line and scripts."""
