"""Why one party fares as it does, and what would have changed that."""
