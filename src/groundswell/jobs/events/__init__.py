"""Which posts report a real incident, who was hit, and when."""
