"""The ways of reaching a plan that the bench compares."""
