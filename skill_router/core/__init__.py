"""All that a prompt runs. `turn.take_turn` is the way in, and nothing here imports `tools`."""
