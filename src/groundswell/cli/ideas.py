"""The `ideas` command."""
