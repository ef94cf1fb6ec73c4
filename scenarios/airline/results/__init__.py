"""The plan, its exceptions, entitlements and explanations."""
