"""Carrying out a plan as one change, and the record of it."""
