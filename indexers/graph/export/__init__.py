"""A part of the graph, in formats that other programs draw."""
