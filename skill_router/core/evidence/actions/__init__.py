"""What the agent does, as evidence: its actions, and the skills that each one calls for."""
