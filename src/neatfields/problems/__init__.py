"""Users' own problems: code in Python that plays with networks."""
