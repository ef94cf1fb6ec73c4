"""The figures and passages of the rules, as data."""
