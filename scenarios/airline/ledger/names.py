"""How the airline's subjects and resources are named in the ledger."""

from scenarios.airline.domain.case import Journey, Seat
from society.ledger.claims import Claim

REBOOKING, ADVOCATE, CREW, GROUND, HOTEL = "rebooking", "passenger-advocate", "crew-legality", "gate-ground", "hotel"
DUTY_MANAGER = "duty-manager"
PERSON = "person"  # Stands for the desk in a claim that a person has made.
AS_BOOKED = "as-booked"  # Stands for the desk in a late party's claim on its own seats.

# The kinds of claim. A journey's subject is the party's name.
JOURNEY, EXTRA, ROOM = "journey", "extra", "room"
BUDGET = "hotel-budget"
BY_GROUND = "ground"  # What a journey without flights wants.


def seat(flight: str, cabin: str) -> str:
    return f"seat:{flight}:{cabin}"


def seat_named(resource: str) -> Seat:
    flight, _, cabin = resource.removeprefix("seat:").rpartition(":")
    return flight, cabin


def crew(name: str) -> str:
    return f"crew:{name}"


def gate(name: str) -> str:
    return f"gate:{name}"


def rooms(hotel: str, night: str) -> str:
    return f"rooms:{hotel}{_on(night)}"


def extra(flight: str) -> str:
    return f"extra:{flight}"


def room_for(party: str, night: str) -> str:
    return f"room:{party}{_on(night)}"


def _on(night: str) -> str:
    return f"@{night}" if night else ""


def room_of(claim: Claim) -> tuple[str, str, str]:
    """The party, the night and the hotel of a claim for rooms."""
    party, _, night = bare(claim.subject).partition("@")
    return party, night, wanted(claim, "rooms").removesuffix(_on(night))


def party_of(subject: str) -> str:
    """Of a claim for a journey or for rooms. An extra's gives no party's name."""
    return subject.removeprefix(f"{ROOM}:").partition("@")[0]


def bare(name: str) -> str:
    """The name of a resource or a subject, without its kind."""
    return name.partition(":")[2]


def wanted(claim: Claim, prefix: str) -> str:
    """The id of the claim's resource of one kind: `crew`, `gate` or `rooms`. Empty if it has none."""
    return next((bare(resource) for resource in claim.wants if resource.startswith(f"{prefix}:")), "")


def journey_claim(desk: str, party: str, journey: Journey, passengers: int, stake: int = 0) -> Claim:
    return Claim(desk, JOURNEY, party, {seat(*leg): passengers for leg in journey} or {BY_GROUND: passengers}, stake)


def extra_claim(desk: str, flight: str, crew_id: str, gate_id: str, stake: int = 0) -> Claim:
    return Claim(desk, EXTRA, extra(flight), {crew(crew_id): 1, gate(gate_id): 1}, stake)
