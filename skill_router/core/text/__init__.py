"""The one reading of a prompt, and every list of words."""
