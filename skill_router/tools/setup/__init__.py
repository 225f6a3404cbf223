"""Installing the program and registering its hooks. Runs before any dependency is installed."""
