"""Which methods spread, from which field to which."""
