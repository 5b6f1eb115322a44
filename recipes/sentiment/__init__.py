"""Recipes for the two shipped sentiment models."""
