// A party's page: its trips, what it is owed and was told, its history, its options, and all that can be done for it.
const ON_ITS_WAY = ["Refund", "Handled elsewhere", "Ready at", "At another airport"];
const OFFERED = {
  planned: ["Accept", "Decline", ...ON_ITS_WAY, "Room", "Other flights"],
  unseated: [...ON_ITS_WAY, "Room", "Other flights"],
  ticketed: ["Decline", ...ON_ITS_WAY, "Room", "Other flights"],
  "not displaced": ["Decline", ...ON_ITS_WAY, "Other flights"],
  flown: ["At another airport"],
  refunded: ["Other flights"],
  handled: ["Other flights"],
};
const RANKED_AT_ONCE = ["planned", "unseated"]; // For the others, options are a click away.
const MOVES_LISTED = 6;
let opened = {}; // The booking in the address, its `file` or the `refusal` of it, and the `options` of each trip.

const partyPath = (booking) => `parties/${encodeURIComponent(booking)}`;
const refused = (error) => (error.status === 404 || error.status === 422 ? { refusal: error.message } : Promise.reject(error));

const fetchParty = paced(async () => {
  const party = opened;
  if (view().name !== "party") return;
  Object.assign(party, await get(partyPath(party.booking)).then((file) => ({ file, refusal: "" }), refused));
  for (const { trip, status } of party.file?.trips ?? []) if (RANKED_AT_ONCE.includes(status)) party.options[trip] ??= { most: 5 };
  draw();
  fetchOptions();
}, 0);

// They are costly to rank, so on a busy day they follow the plan at a distance.
const fetchOptions = paced(async () => {
  const party = opened;
  for (const [trip, asked] of Object.entries(party.options ?? {})) {
    const due = `${party.file.version} ${asked.most}`;
    if (party !== opened || view().name !== "party" || !isOpen() || asked.fetched === due) continue;
    asked.answer = await get(`${partyPath(party.file.booking)}/options?trip=${trip}&most=${asked.most}`).catch(refused);
    asked.fetched = due;
    draw();
  }
}, 1);

function optionRow(file, trip, answer, option) {
  const move = (each) =>
    h("li", partyLink(each), ` (${each.passengers} ${each.category}): `, h("span.note", `${each.before?.flights ?? "no seat"} → `),
      h(each.is_worse_off ? "span.worse" : "span", each.after?.text ?? (answer.is_rehearsed ? "no seat" : "loses its seat, and is planned afresh")));
  const [first, more] = [option.moves.slice(0, MOVES_LISTED), option.moves.slice(MOVES_LISTED)];
  return h(
    "tr",
    { "data-key": `${option.flights} ${option.cabins}` },
    h("th", { scope: "row" }, `${option.rank}. ${option.flights}`),
    h("td.long.bare", option.text),
    h("td.long", first.length ? h("ul", first.map(move)) : h("span.note", "Nobody"),
      more.length > 0 && h("details", h("summary", `${number(more.length)} more`), h("ul", more.map(move)))),
    h("td.acts.bare", option.is_current ? badge("it has this", "good")
      : button("Move", signed(() => override(file, trip, answer.version, option)), { "aria-label": `Move to ${option.flights}` })),
  );
}

function optionsOf(file, trip) {
  const asked = opened.options[trip.trip];
  const rank = (most) => () => {
    opened.options[trip.trip] = { ...asked, most };
    draw();
    fetchOptions();
  };
  const answer = asked?.answer;
  if (!asked) return button("Rank its options", rank(5));
  if (!answer || answer.refusal) return h("p.note", answer?.refusal ?? "Ranking the journeys…");
  if (!answer.options.length) return h("p", "No journey in the timetable is open to it.");
  return [
    answer.version !== file.version && h("p.note", "The plan has changed. Ranking them again…"),
    table(`Options for trip ${trip.trip}`, ["Flights", "Journey", "It would move", ""], answer.options.map((each) => optionRow(file, trip, answer, each))),
    answer.unlisted > 0 && asked.most < 50 && button(`Show more of the other ${number(answer.unlisted)}`, rank(Math.min(50, asked.most + 15))),
  ];
}

function actionButtons(file, trip, labels) {
  const actions = partyActions(file, trip, file.version);
  const buttons = labels.filter((label) => actions[label]).map((label) => button(label, signed(actions[label]), { "data-key": label }));
  return isOpen() && buttons.length > 0 && h("div.buttons.screen", { "data-key": "actions" }, buttons);
}

function tripSection(file, trip) {
  const isAccepted = trip.status === "planned" && /^Accepted /.test(trip.history.at(-1)?.text);
  const offered = (OFFERED[trip.status] ?? []).filter((label) => !(isAccepted && label === "Accept"));
  const part = (title, ...children) => h("div.part", { "data-key": title }, h("h3", title), children);
  const happening = (each) =>
    h("li", each.text, small(each.amendment ? `Change ${each.amendment}, by ${each.by}, ` : "The first plan, ", entryLink(each.log_entry)));
  return h(
    "section",
    { "data-key": trip.trip, "aria-label": `Trip ${trip.trip}`, tabindex: -1 },
    h("h3.trip", file.trips.length > 1 ? `Trip ${trip.trip}` : "Its trip", badge(trip.status, toneOfStatus(trip.status)), isAccepted && badge("accepted", "good")),
    trip.note && h("p.note", trip.note),
    facts(trip.outcome.map(lineOnCard)),
    actionButtons(file, trip, offered),
    isOpen() && offered.includes("Other flights") && part("Options", optionsOf(file, trip)),
    h("div.columns",
      trip.notice && part("Notice", h("p.notice", trip.notice.message)),
      trip.history.length > 0 && part("History", h("ol.history", trip.history.map(happening)))),
  );
}

function drawParty() {
  const { booking, file, refusal } = opened;
  if (!file || refusal) return patch(byId("party"), h("section", h("h2", booking), h("p", refusal || "Looking it up…")));
  const places = exceptionsOf(file.booking);
  const present = new Set(places.map((place) => idOf(board.exception(place))));
  const settled = [...work.values()].filter(({ id, notes }) => bookingIn(id) === file.booking && !present.has(id) && notes.length);
  const travelling = file.trips.filter((trip) => OFFERED[trip.status]?.includes("Refund"));
  patch(
    byId("party"),
    h("section", { "data-key": `who ${file.booking}`, "aria-label": "Booking", tabindex: -1 },
      h("div.heading",
        h("h2", file.booking, h("span.note", ` ${count(file.passengers, "passenger")} `), file.needs.map((need) => [badge(need, "warn"), " "])),
        travelling.length > 0 && actionButtons(file, null, ["Confirm the need", "Dismiss the remark", "Needs", "Split", travelling.length > 1 && "Refund every trip"])),
      facts([
        ...Object.entries(file.columns).filter(([, text]) => text.trim()),
        ...file.parts.map((part) => ["Split into", controls.linkTo(part)]),
      ]),
      places.length > 0 && h(file.trips.length > 1 ? "div.part" : "div.part.one-trip", { "data-key": "to do" }, exceptionTable(places)),
      settled.length > 0 && h("div.part", h("h3", "Notes on exceptions that are settled"), settled.map((item) => item.notes.map(noteLine)))),
    file.trips.map((trip) => tripSection(file, trip)),
  );
}
