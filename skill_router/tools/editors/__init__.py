"""Changing a user's file so that all else in it stays as it was."""
