"""Ranking skills by the words of a request."""
