"""What speaks for a skill when no rule decides, and the verdict."""
