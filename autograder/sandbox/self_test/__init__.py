"""Tries the sandbox's promises on this machine."""
