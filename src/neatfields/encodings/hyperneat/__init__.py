"""HyperNEAT: a NEAT network is asked for the weight between each pair of places."""
