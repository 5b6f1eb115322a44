"""The `events` command."""
