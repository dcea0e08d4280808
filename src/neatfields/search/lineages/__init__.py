"""Our own search: each lineage is one structure, and a distribution over its weights."""
