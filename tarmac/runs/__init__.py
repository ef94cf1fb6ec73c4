"""The run service: everything that can be done to a run."""
