"""What the log says of the router's use."""
