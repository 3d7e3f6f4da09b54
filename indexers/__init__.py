"""What is derived from a vault. Nothing here imports from `daemon`."""
