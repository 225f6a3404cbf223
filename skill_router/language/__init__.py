"""Text as comparable words."""
