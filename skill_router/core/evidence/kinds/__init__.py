"""The kind of request, such as a bug report or a commit, in a prompt and in a skill's own text."""
