"""What `enrich` does."""
