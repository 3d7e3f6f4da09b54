"""The process and its front doors."""
