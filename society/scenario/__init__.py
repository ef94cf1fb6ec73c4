"""What a scenario implements, and the verifier that replays any scenario's log."""
