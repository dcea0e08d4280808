"""Genomes: how they start, mutate, compare and develop."""
