"""The events job. Its stages run on the engine, a batch of candidates at a time."""
