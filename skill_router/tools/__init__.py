"""What a person runs. A prompt never waits for any of it."""
