"""Entities and relations that a language model finds in notes."""
