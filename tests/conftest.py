from hypothesis import settings

# The first example of a test may wait for the compiler.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
