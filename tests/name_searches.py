"""What the report's search, in JavaScript, and the API's, in Python, must both find."""

NAMES = {"A000": "Mary O’Brien", "A001": "SMITH/JOHN MR", "A002": "Søren Kierkegård", "A003": '=1+1, "MUELLER"'}  # noqa: RUF001
NAMES |= {"A004": "Johnson Smithers", "A005": "山田太郎", "B000": "asks if there is no room on TM2"}
# The one booking that each finds.
SEARCHES = {
    "A000": ["O'Brien", "O’Brien", "obrien", "o brien", "brien mary", "a000"],  # noqa: RUF001
    "A001": ["Smith, John", "john smith", "smith/john", "Smith,John"],
    "A002": ["Soren", "SOEREN", "søren kierkegaard", "kierkegard"],
    "A003": ["Müller"],
    "A005": ["山田太郎"],
}
