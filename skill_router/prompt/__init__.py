"""One reading of a prompt, which every tier uses."""
