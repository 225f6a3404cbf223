"""Where the user decides: names, examples, triggers and muting."""
