// The plan, as board.py writes it. A trip is known by its row, and an exception by its place in the queue.
const RUNS_AS_FORMULA = /^ *[=+\-@\t\r\n＝＋－＠]/;

class Board {
  constructor(json) {
    Object.assign(this, JSON.parse(json));
    this.flights = this.flights.map(
      ([id, origin, destination, leaves, status, delay, trouble, hasLeft, rebooked, guarded, ticketed, left, staffing, whyNot]) =>
        ({ id, origin, destination, leaves, status, delay, trouble, hasLeft, rebooked, protected: guarded, ticketed, left, staffing, whyNot }),
    );
    this.flightsById = new Map(this.flights.map((flight) => [flight.id, flight]));
    let end = 0;
    this.cards.ends = this.cards.lengths.map((length) => (end += length));
    const { texts, passengers, splits, actions } = this.exceptions;
    const text = ([values, places], at) => values[places[at]];
    this.matters = passengers.map((passengers, at) => ({
      kind: text(texts.kind, at),
      class: text(texts.category, at),
      airport: text(texts.airport, at),
      reason: text(texts.reason, at),
      source: text(texts.source, at),
      night: text(texts.night, at),
      action: actions[text(texts.kind, at)],
      split: splits[at],
      passengers,
    }));
    this.changes = parseCsv(this.changes);
    this.changesOf = groupBy(this.changes, (change) => change.booking);
  }

  // Its status, and then its labelled lines.
  linesOn(card) {
    const end = this.cards.ends[card];
    return this.cards.lines.slice(end - this.cards.lengths[card], end).map((phrase) => this.phrases[phrase]);
  }

  // Those that the trip was booked on, has flown, or has now.
  flightsOf(row) {
    return this.routes[this.cards.route[this.cardOf[row]]];
  }

  // The part of the data that has this ruling's parties, if the page tells of it.
  sidesOf(entry) {
    return this.sides.parts.find((part) => entry in part.rulings);
  }

  matterOf(place) {
    return this.matters[this.exceptions.matter[place]];
  }

  // A cabin that stays oversold has no row, and so no booking.
  exception(place) {
    const row = this.exceptions.row[place];
    const cells = this.cells[row] ?? this.columns.map(() => "");
    return { ...this.matterOf(place), booking: this.bookings[row] ?? "", trip: this.trips[row] ?? "", cells };
  }

  flightsAbout(place) {
    const row = this.exceptions.row[place];
    if (row >= 0) return this.flightsOf(row);
    return [this.matterOf(place).reason.match(/^Cabin \w of (.*), which leaves/s)?.[1]];
  }
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

// One of our own tables, as objects. A cell loses the apostrophe that kept a spreadsheet from running it.
function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\r]*))(,|\r\n)/gy)) {
    const cell = plain ?? quoted.replaceAll('""', '"');
    rows.at(-1).push(cell[0] === "'" && RUNS_AS_FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell);
    if (end !== ",") rows.push([]);
  }
  return rows.slice(1, -1).map((row) => Object.fromEntries(rows[0].map((column, at) => [column, row[at]])));
}
