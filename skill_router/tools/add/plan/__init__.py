"""Working out what would change, without writing anything."""
