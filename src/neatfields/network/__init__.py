"""The one form that every encoding develops into, and the ways to run it."""
