"""What is learnt from the skills that get used, and its store."""
