"""The optional model that reads the turn."""
