"""NEON (Inden 2008): a genome is a program of developmental operations."""
