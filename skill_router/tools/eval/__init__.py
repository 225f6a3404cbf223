"""Measuring the router on labelled prompts."""
