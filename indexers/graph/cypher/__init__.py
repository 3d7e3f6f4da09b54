"""Reading a Cypher query, refusing all but reads, and writing it out again for an engine."""
