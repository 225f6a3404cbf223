"""Networking: proxies, deadlines, address checks and downloads."""
