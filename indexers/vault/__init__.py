"""Reading a vault: which files are notes, and what each one says."""
