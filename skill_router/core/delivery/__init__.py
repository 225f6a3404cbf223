"""From chosen skills to the text that the agent reads."""
