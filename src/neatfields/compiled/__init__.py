"""What every kernel is made of: the decorator, vector lanes, functions and random streams."""
