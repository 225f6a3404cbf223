"""All that speaks to another machine."""
