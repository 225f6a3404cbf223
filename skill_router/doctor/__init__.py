"""What `doctor` looks for."""
