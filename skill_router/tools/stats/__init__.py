"""What the log says of the router's use, beside what the library costs."""
