"""Many runs of several set-ups: the papers' tables, and users' own comparisons."""
