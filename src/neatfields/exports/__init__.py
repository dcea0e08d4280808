"""Networks as files that run without neatfields."""
