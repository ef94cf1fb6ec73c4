"""Needs that stand only in a booking's free text. They are proposed to a person, and decide nothing."""
