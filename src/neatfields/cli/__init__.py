"""The `neatfields` command: parse, call the library, print."""
