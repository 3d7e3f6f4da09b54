"""The models that notewatch runs or calls."""
