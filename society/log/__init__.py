"""The hash-chained log: canonical JSON, keys, entries and the opening."""
