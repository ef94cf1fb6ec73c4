"""How large a case may be. The bounds keep every sum that the solver forms exact in a 53-bit mantissa."""

MEGABYTE = 1_000_000

TABLE_BYTES = 300 * MEGABYTE
UNPACKED_WORKBOOK_BYTES = 1000 * MEGABYTE
TOML_BYTES = MEGABYTE
LINES = 2_100_000  # Of any text file, with its titles and empty rows.
COLUMNS = 500
TITLE_ROWS = 50
ID_LENGTH = 200

BOOKINGS = 2_000_000
FLIGHTS = 200_000
RESOURCES = 100_000  # Crews, gates, hotels, airports or ground transfers.
PASSENGERS = 10_000_000

PARTY = 999
BOOKED_LEGS = 16
NEW_LEGS = 8
TIER = 1_000_000
SEATS = 1_000_000
SEAT_COST = 100_000
STOPS = 20
SEGMENTS = 50
ROOMS = 100_000
RATE = 10_000_000
BUDGET = 100_000_000_000
HOURS = 10_000
FLIGHT_HOURS = 72
CONNECTION_MINUTES = 24 * 60
BOARDING_MINUTES = 24 * 60
GROUND_MINUTES = 72 * 60
EARLY_MINUTES = 24 * 60
DELAY_MINUTES = 30 * 24 * 60
YEARS = range(1950, 2200)

BAD_VALUES = 1000  # Different ones in a column. Past this, the column is wrong as a whole.
