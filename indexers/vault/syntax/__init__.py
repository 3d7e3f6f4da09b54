"""Obsidian's syntax as markdown-it inline rules, one kind a file."""
