"""NEATfields (Inden et al. 2012), with NEAT as its case of one field with one element."""
