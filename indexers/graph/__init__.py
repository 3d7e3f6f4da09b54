"""The knowledge graph: modelled once in memory, and copied to the engines that run Cypher."""
