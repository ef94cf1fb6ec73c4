"""What a newer snapshot, an override or a new release does to an open run."""
