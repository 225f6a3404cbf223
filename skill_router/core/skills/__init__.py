"""Which skills and tasks exist, and their cached index."""
