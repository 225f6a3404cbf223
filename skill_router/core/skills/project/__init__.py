"""What a project is made of: its languages, its frameworks and its name."""
