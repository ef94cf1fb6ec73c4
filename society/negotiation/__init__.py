"""The seven steps of a round: sealed bids, clearing, deadlocks and rulings."""
