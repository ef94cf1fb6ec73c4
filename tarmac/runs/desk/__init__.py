"""One run, kept warm in a process that lasts a shift, for many people at once."""
