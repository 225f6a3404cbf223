"""The open question "which one did you mean?", and the replies to it."""
