"""A seeded fault simulator: `python -m scripts.simulator`."""
