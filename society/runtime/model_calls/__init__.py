"""Model calls that are stored, billed and, if wanted, batched."""
