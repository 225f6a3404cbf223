"""The cache of what each source's skills say."""
