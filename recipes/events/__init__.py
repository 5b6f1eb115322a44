"""Recipes for the shipped event encoder and the incident linker."""
