"""What only an airline's own exports need. A clean case imports none of it."""
