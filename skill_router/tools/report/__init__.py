"""One HTML page on the library and its use."""
