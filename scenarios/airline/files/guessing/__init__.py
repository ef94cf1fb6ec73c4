"""`tarmac init --from`: a first description of exports that nobody has described."""
