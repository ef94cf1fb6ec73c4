// The search box, and the cards of what it finds.
const query = byId("query");
let search; // Made at the first search, so that a large page opens at once.

const prepared = () => (search = search?.board === board ? search : new Search(board, controls.others()));
const ownLines = (cells = []) => board.columns.map((column, at) => [column, cells[at]]).filter(([, text]) => text?.trim());

function lineOnCard([label, text]) {
  const [, before, seq, after] = (label === "Decided by" && text.match(/^(.*)log entry (\d+)(.*)$/s)) || [];
  return [label, seq ? [before, entryLink(seq), after] : text, label === "To do" ? "todo" : ""];
}

function changeLines(booking, trip) {
  const line = (change) => [
    `Change ${change.amendment}`,
    [`${capital(change.reason)}: `, journeyChange(change), roomChange(change) && ["; ", roomChange(change)]],
  ];
  return (board.changesOf.get(booking) ?? []).filter((change) => !trip || Number(change.trip) === trip).map(line);
}

function card(at) {
  const article = (booking, trip, status, lines) =>
    h("article", { "data-key": `${booking} ${trip}` }, h("h3", controls.linkTo(booking), trip && `, trip ${trip}`, badge(status, toneOfStatus(status))), facts(lines));
  if (at >= board.bookings.length) {
    const { booking, cells, flights, passengers } = search.others[at - board.bookings.length];
    const booked = flights.length ? [["Party", count(passengers, "passenger")], ["Booked on", flights.join(", ")]] : [];
    return article(booking, 0, "not in the plan", [...ownLines(cells), ...booked, ...changeLines(booking)]);
  }
  const [booking, trip] = [board.bookings[at], board.trips[at]];
  const [[, status], ...lines] = board.linesOn(board.cardOf[at]);
  const isOneOfSeveral = trip > 1 || board.bookings[at + 1] === booking;
  return article(booking, isOneOfSeveral && trip, status, [...ownLines(board.cells[at]), ...lines.map(lineOnCard), ...changeLines(booking, trip)]);
}

const results = new List(byId("result-list"), { noun: "result", size: 10, draw: (shown) => h("div.cards", shown.map(card)), empty: () => "" });

function showResults() {
  const text = query.value.trim();
  const { matches, asides, near } = text ? prepared().find(text) : { matches: [], asides: [], near: [] };
  const movedOff = text ? search.movedOff(text, matches) : [];
  const shown = [...new Set(matches.concat(movedOff, asides, near))];
  const rows = matches.filter((at) => at < board.bookings.length);
  const passengers = rows.reduce((sum, row) => sum + board.cards.passengers[board.cardOf[row]], 0);
  const also = matches.length ? "Also shown" : "Shown instead";
  const said = [
    rows.length > 0 && `${count(rows.length, "trip")}, ${count(passengers, "passenger")}.`,
    matches.length > rows.length && `${count(matches.length - rows.length, "booking")} not in the plan.`,
    !matches.length && `Nothing matches “${text}”${near.length ? " as whole words" : shown.length ? " in the plan" : ""}.`,
    movedOff.length > 0 && `${also}: ${number(movedOff.length)} that had this flight before a change.`,
    asides.length > 0 && `${also}: ${number(asides.length)} with these words in a reference or in your own columns.`,
    near.length > 0 && `${also}: ${number(near.length)} with it in part of a reference or of your own columns.`,
    !shown.length && controls.notFound(),
  ];
  patch(byId("found"), text && [h("span.printed", `Search for “${text}”: `), said.filter(Boolean).join(" ")]);
  results.show(shown);
}

function searchFor(text) {
  query.value = text;
  results.page = 0;
  showResults();
}

query.addEventListener("input", () => board && searchFor(query.value));
query.addEventListener("focus", () => setTimeout(() => board && prepared()));
query.form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-find]");
  if (link) searchFor(link.dataset.find);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.closest("input, textarea, dialog")) {
    event.preventDefault();
    query.focus();
    query.select();
  }
});
