"""`stand sweep`: find which loads and retry counts allow a metastable collapse."""
