"""Flights, bookings and trips: who is displaced, the hard rules and the measures."""
