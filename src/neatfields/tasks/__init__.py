"""Problems to evolve networks for, one to a file."""
