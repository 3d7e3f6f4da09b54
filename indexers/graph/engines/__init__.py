"""The engines that run Cypher. Each is a child process that holds a copy of the graph."""
