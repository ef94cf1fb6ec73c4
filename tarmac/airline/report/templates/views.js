// What the report and the desk both show. The desk adds its own parts through `controls`.
const GRAVE = ["approval", "remark", "oversold", "unseated", "late", "minor overnight"];
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const NOTES_LISTED = 3;
let board;

const controls = {
  linkTo: (booking) => h("a", { href: "#find", "data-find": booking }, booking),
  headers: [], // Of any more columns, which the next two fill.
  ofException: () => null,
  ofFlight: () => null,
  ofRuling: () => null,
  notesOn: () => null,
  wording: (each) => each,
  savedColumns: [],
  savedCells: () => [],
  // The bookings that are not in the plan. A report knows those that have left it.
  others() {
    const planned = new Set(board.bookings);
    return [...board.changesOf.keys()].filter((booking) => !planned.has(booking)).map((booking) => ({ booking, flights: [] }));
  },
  notFound: () => "Check the spelling, or try the reference. This report holds only bookings that were displaced.",
};

const toneOfKind = (kind) => (GRAVE.includes(kind) ? "bad" : "warn");
const toneOfStatus = (status) =>
  status === "unseated" ? "bad" : status.startsWith("waiting") ? "warn" : /^(planned|ticketed|flown)$/.test(status) ? "good" : "";
const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const partyLink = ({ booking, trip }, linkTo = controls.linkTo) => [linkTo(booking), trip > 1 && h("span.note", ` trip ${trip}`)];
const searchLink = (text) => h("a", { href: "#find", "data-find": text }, text);
const entryLink = (seq) => (board.sidesOf(seq) ? h("a", { href: `#entry-${seq}` }, `log entry ${seq}`) : `log entry ${seq}`);

// Exceptions

function exceptionTable(places) {
  const seen = new Map();
  const row = (place) => {
    const each = board.exception(place);
    const key = [each.booking, each.trip, each.kind, each.night, each.airport].join();
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const { reason, action } = controls.wording(each);
    const notes = each.cells.filter((cell) => cell.trim()).slice(0, NOTES_LISTED);
    return h(
      "tr",
      { "data-key": `${key} ${seen.get(key)}` },
      h("th", { scope: "row" }, each.booking ? partyLink(each) : h("span.note", "No booking"), notes.map((note) => small(shorten(note, 60)))),
      h("td.whole.bare", `${each.passengers} ${each.class} `, small(`at ${each.airport}`)),
      h("td.bare", badge(each.kind, toneOfKind(each.kind))),
      h("td.bare.long", reason, each.source && h("span.note", ` (${each.source})`), h("span.advice", ` ${action}`), controls.notesOn(each)),
      controls.ofException(each),
    );
  };
  const headers = ["Booking", "Party", "Exception", "What happened, and what to do", ...controls.headers];
  return h("div.exceptions", table("Exceptions", headers, places.map(row)));
}

function saveExceptions(places) {
  const row = (each) => [
    ...[each.booking, each.class, each.passengers, each.airport, each.kind, each.reason, each.action, each.source],
    ...[each.trip, each.night, each.split, ...each.cells, ...controls.savedCells(each)],
  ];
  const header = [...board.exceptions.header, ...controls.savedColumns];
  saveCsv("exceptions.csv", [header, ...places.map((place) => row(board.exception(place)))]);
}

const exceptions = new List(byId("exception-list"), {
  noun: "exception",
  size: 25,
  draw: exceptionTable,
  filters: [
    { label: "Airport", of: (place) => board.matterOf(place).airport },
    { label: "Kind", of: (place) => board.matterOf(place).kind, order: () => Object.keys(board.exceptions.actions) },
    { label: "Class", of: (place) => board.matterOf(place).class },
    { label: "Flight", of: (place) => board.flightsAbout(place) },
  ],
  tools: (places) => button("Save as CSV", () => saveExceptions(places)),
  empty: (all) =>
    h("p", all.length ? "None match these filters."
      : board.bookings.length ? "Every displaced party has a seat, and a room if it needs one."
      : "No trip is displaced, so nobody needs rebooking."),
});

// Changes

const fromTo = (before, after) => (before === after ? h("span.note", before) : [h("span.note", `${before} → `), h("b", after)]);

function journeyChange(change) {
  const inWords = (flights, cabins) =>
    flights === "ground" ? "by ground" : flights && cabins.includes(" ") ? `${flights} (${cabins})` : flights && `${flights} in ${cabins}`;
  return fromTo(inWords(change.old_flights, change.old_cabins) || "no seat", inWords(change.new_flights, change.new_cabins) || "no seat");
}

function roomChange({ old_rooms, new_rooms }) {
  const stay = (_, month, day, hotel) => `${hotel}, ${Number(day)} ${MONTHS[month - 1]}`;
  const inWords = (rooms) => rooms.replace(/\d{4}-(\d\d)-(\d\d) (.*?)(?=; \d{4}-|$)/g, stay) || "no room";
  return (old_rooms || new_rooms) && fromTo(inWords(old_rooms), inWords(new_rooms));
}

// A row of changes.csv. One of a preview also says who the party is, and how it would fare.
function changeRow(change, linkTo) {
  const [hours, minutes] = [Math.floor(change.delay_minutes / 60), change.delay_minutes % 60];
  const harm = [
    change.delay_minutes > 0 && `${hours ? `${hours} h ` : ""}${minutes ? `${minutes} min ` : ""}late`,
    change.new_flights && change.nights > 0 && `${count(change.nights, "night")} on the way`,
    change.misses_deadline && "after its deadline",
  ];
  return h(
    "tr",
    { "data-key": [change.amendment, change.booking, change.trip].join() },
    h("th", { scope: "row" }, partyLink(change, linkTo), change.category && small(`${change.passengers} ${change.category}`)),
    h("td", journeyChange(change), small(harm.filter(Boolean).join(", "))),
    h("td", roomChange(change)),
    h("td.long", capital(change.reason), change.log_entry && small(entryLink(change.log_entry))),
  );
}

const CHANGE_HEADERS = ["Booking", "Journey", "Rooms", "Why"];

function changeTable(items) {
  const heading = ({ number: nth, kind, by, reason, news }, moved) =>
    h("tr.group", { "data-key": nth }, h("th", { colspan: 4, scope: "colgroup" },
      `${nth}. ${capital(kind)} by ${by}${reason && ": "}${reason}`,
      small(news.slice(0, 20).map((line) => `${line}. `), news.length > 20 && `And ${number(news.length - 20)} more. `, moved)));
  const isUnsettled = (amendment) => board.status.startsWith("waiting") && amendment === board.amendments.at(-1);
  const rows = items.map(({ amendment, change }, at) => [
    amendment !== items[at - 1]?.amendment &&
      heading(amendment, !change && (isUnsettled(amendment) ? "Who moves is not settled until the ruling is decided." : "Nobody's journey or room changed.")),
    change && changeRow(change),
  ]);
  return table("Changes", CHANGE_HEADERS, rows);
}

const changes = new List(byId("change-list"), {
  noun: "row",
  size: 25,
  draw: changeTable,
  filters: [
    {
      label: "Amendment",
      of: ({ amendment }) => String(amendment.number),
      order: () => board.amendments.map((amendment) => String(amendment.number)).reverse(),
    },
    { label: "By", of: ({ amendment }) => amendment.by },
  ],
  empty: (all) => h("p", all.length ? "None match these filters." : "Nothing has changed since the first plan."),
});

function showChanges() {
  const rows = groupBy(board.changes, (change) => Number(change.amendment));
  const ofAmendment = (amendment) => (rows.get(amendment.number) ?? [null]).map((change) => ({ amendment, change }));
  changes.show([...board.amendments].reverse().flatMap(ofAmendment));
}

// Flights

const FLIGHT_GROUPS = {
  "In the plan, and extras": (flight) => flight.rebooked > 0 || flight.status === "extra",
  "Yet to leave": (flight) => !flight.hasLeft,
  "With seats left": (flight) => Object.values(flight.left).some((seats) => seats > 0),
  "Cancelled, diverted or late": (flight) => flight.trouble,
};

function flightRow(flight) {
  const cabins = Object.entries(flight.left);
  const left = cabins.reduce((sum, [, seats]) => sum + Math.max(0, seats), 0);
  const canBoard = !flight.hasLeft && !flight.whyNot && flight.status !== "cancelled";
  const part = (seats, tone) => seats > 0 && h(`i.${tone}`, { style: `width:${(100 * seats) / (flight.rebooked + left)}%` });
  const byCabin = cabins.filter(([, seats]) => seats).map(([cabin, seats]) => (seats < 0 ? `${cabin} lacks ${-seats}` : `${seats} ${cabin}`));
  return h(
    "tr",
    { "data-key": flight.id },
    h("th", { scope: "row" }, searchLink(flight.id), " ",
      flight.status === "extra" && (flight.whyNot ? badge("extra, does not fly", "warn") : badge("extra", "good")),
      flight.trouble && badge(flight.trouble, flight.status === "cancelled" ? "bad" : "warn"),
      flight.hasLeft && badge("has left", "plain"),
      small(flight.staffing || flight.whyNot)),
    h("td.whole.bare", `${flight.origin} to ${flight.destination}`),
    h("td.whole", flight.leaves),
    h("td.n", number(flight.rebooked), flight.ticketed > 0 && small(` ${number(flight.ticketed)} ticketed`)),
    h("td.n", canBoard && [number(left), byCabin.length > 0 && byCabin.join() !== `${left} Y` && small(` ${byCabin.join(", ")}`)]),
    h("td.fill", canBoard && flight.rebooked + left > 0 &&
      h("span.bar", { "aria-hidden": "true" }, part(flight.protected, "good"), part(flight.rebooked - flight.protected, ""))),
    controls.ofFlight(flight),
  );
}

const flights = new List(byId("flight-list"), {
  noun: "flight",
  size: 20,
  draw: (shown) =>
    table("Flights", ["Flight", "Route", "Leaves", "#Rebooked", "#Seats left", "Free seats filled", ...controls.headers], shown.map(flightRow)),
  filters: [
    {
      label: "Show",
      of: (flight) => Object.keys(FLIGHT_GROUPS).filter((group) => FLIGHT_GROUPS[group](flight)),
      order: () => Object.keys(FLIGHT_GROUPS),
      chosen: Object.keys(FLIGHT_GROUPS)[0],
    },
    { label: "From", of: (flight) => flight.origin },
    { label: "To", of: (flight) => flight.destination },
  ],
  empty: () => h("p", "No flight matches."),
});

function showFlights() {
  const typed = byId("flight-query").value.trim().toLowerCase();
  const rank = (flight) => (flight.id.toLowerCase() === typed ? 0 : flight.status === "extra" ? 1 : 2);
  flights.show(board.flights.filter((flight) => flight.id.toLowerCase().includes(typed)).sort((a, b) => rank(a) - rank(b)));
}

byId("flight-query").addEventListener("input", () => {
  flights.filters[0].chosen = ""; // Whoever names a flight wants it, whatever its state.
  flights.page = 0;
  showFlights();
});

// Rulings

const OUTCOME_TONES = { lost: "bad", "turned down": "bad", moved: "warn", won: "good", gained: "good", kept: "plain" };
const sideLists = new WeakMap();

// Everyone whom a signed ruling concerns. They are drawn when it is unfolded.
function showSides(details) {
  const [{ outcomes }, { holdings, rulings }] = [board.sides, board.sidesOf(details.dataset.entry)];
  const row = ([outcome, had, has, asked, remark, booking]) =>
    h("tr",
      h("th", { scope: "row" }, remark === "extra flight" ? searchLink(booking) : controls.linkTo(booking), small(remark)),
      h("td.bare", badge(outcomes[outcome], OUTCOME_TONES[outcomes[outcome]])),
      [asked, had, has].map((place) => h("td", holdings[place])));
  const sides = rulings[details.dataset.entry].flatMap((group) => group[5].map((booking) => [...group.slice(0, 5), booking]));
  const element = details.querySelector("[data-drawn]");
  if (sideLists.has(element)) return;
  sideLists.set(element, new List(element, {
    noun: "claim",
    size: 25,
    draw: (shown) => table("Parties", ["Booking", "Outcome", "Asked for", "Before", "After"], shown.map(row)),
    filters: sides.length > 25 ? [{ label: "Outcome", of: (side) => outcomes[side[0]], order: () => outcomes }] : [],
    empty: () => "It changes nothing.",
  }));
  sideLists.get(element).show(sides);
}

document.addEventListener("toggle", ({ target }) => target.matches(".ruling[open]") && showSides(target), true);

function waitingRuling(ruling) {
  const row = (side) =>
    h("tr",
      h("th", { scope: "row" }, partyLink(side), small(side.role)),
      h("td.whole.bare", `${side.passengers} ${side.category}`),
      [side.if_approved, side.if_rejected].map((offer) => h("td.long", offer?.text ?? "no seat")));
  return h(
    "div.pending",
    { "data-key": ruling.id },
    h("h3", `Ruling ${ruling.id}`),
    ruling.exceptions.map((text) => h("p", text)),
    table(`Sides of ruling ${ruling.id}`, ["Booking", "Party", "If approved", "If rejected"], ruling.sides.map(row)),
    !ruling.is_rehearsed && h("p.note", "This is what the verdict itself leaves each side, before the desks negotiate again."),
    facts([["Approve", ruling.if_approved], ["Reject", ruling.if_rejected]]),
    controls.ofRuling(ruling),
  );
}

const waiting = new List(byId("waiting-list"), { noun: "ruling", size: 5, draw: (shown) => shown.map(waitingRuling), empty: () => "" });

// A link may lead into something that is folded.
function reveal(target) {
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

// For the sections that came as HTML.
function finish(root) {
  for (const each of root.querySelectorAll(".scroll table")) labelCells(each);
  for (const each of root.querySelectorAll(".ruling[open]")) showSides(each);
}
