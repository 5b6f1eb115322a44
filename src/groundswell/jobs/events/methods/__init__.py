"""The three ways to score a post."""
