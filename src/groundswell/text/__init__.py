"""Text to pieces, vectors and spans: what the three jobs share."""
