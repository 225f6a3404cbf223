"""What `validate` looks for."""
