"""The loop that every encoding and every task goes through."""
