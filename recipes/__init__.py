"""Recipes that rebuild the shipped models. Run each from the repository's root as `python -m recipes.NAME`."""
