"""Plumbing that knows nothing of skills: paths, files, locks, text, YAML, JSON and errors."""
