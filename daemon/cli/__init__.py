"""The `notewatch` command. Each command's module is imported only when it is run."""
