"""`MEMORY.md` and its index pages: what they say, and how they are written."""
