"""How people feel, about what, and when it changed."""
