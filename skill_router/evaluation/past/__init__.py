"""The host's past conversations: what they teach, and how the router would have done."""
