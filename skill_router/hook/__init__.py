"""The process that a host runs."""
