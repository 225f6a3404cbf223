"""Installing, updating and removing skills. The hook never imports this."""
