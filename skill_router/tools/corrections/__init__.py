"""Mending a misroute in one step: muting skills, and teaching them examples."""
