"""Reading the catalogue through the product cache."""
