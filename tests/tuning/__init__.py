"""Fitting the weights of ranking and of the hook's relevance."""
