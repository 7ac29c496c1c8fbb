"""Serving: the adapter to Dash, the guards, the settings and the command."""
