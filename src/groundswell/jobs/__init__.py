"""The three jobs. They do not import each other."""
