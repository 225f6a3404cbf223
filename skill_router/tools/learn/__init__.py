"""Learning habits from past conversations."""
