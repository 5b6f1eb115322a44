"""The aspect tagger and the list of stock phrases."""
