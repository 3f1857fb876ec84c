"""This product's own preset files."""
