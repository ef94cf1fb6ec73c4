// What an agent can do to the plan. Each is previewed before it is confirmed, unless it moves nobody.
const TIME = "Such as 14:30, or 2026-03-03 07:00.";
const NEEDS = [["MEDA", "Medical"], ["UMNR", "Unaccompanied minor"], ["WCHR", "Wheelchair"], ["BLND", "Blind"], ["DEAF", "Deaf"], ["none", "No needs"]];
const CODE_OF = { medical: "MEDA", minor: "UMNR", assistance: "WCHR" };
const rowsIn = (changes) => (changes ? [...changes.added, ...changes.moved, ...changes.rehoused, ...changes.dropped] : []);
const sentences = (news) => news.slice(0, 5).map((line) => `${line}. `).join("") + (news.length > 5 ? `And ${number(news.length - 5)} more. ` : "");

function effectOf(changes, would) {
  if (!changes) return "";
  if (changes.amendment === null) return "The run knows this already, so nothing changes.";
  const rows = rowsIn(changes);
  const unseated = rows.filter((row) => row.category && !row.new_flights).reduce((sum, row) => sum + row.passengers, 0);
  return [
    sentences(changes.news),
    rows.length ? `It ${would ? "would change" : "changed"} ${count(rows.length, "trip")}` : "Nobody's journey or room changes",
    unseated ? `, with ${count(unseated, "passenger")} unseated.` : ".",
    changes.needs_approval ? " A ruling would wait for approval first." : "",
  ].join("");
}

// `say` makes the request from the form's values. `seen` is the version of the plan that the agent was looking at.
function act(path, { title, about, confirm, fields = [], say, seen = shown.version, isPreviewed = true, needsReason = false, hasClock = true }) {
  const isQueued = hasClock && state.status === "waiting for approval";
  let [version, edits, isStale] = [isPreviewed && !isQueued ? null : seen, 0, false];
  const own = fields.filter(Boolean);
  const clock = { name: "now", label: "The time now", hint: `${TIME} Left empty, the clock stays.` };
  const send = ask({
    title,
    about: [about, isQueued && " A ruling waits, so there is no preview. This enters the plan once the ruling is decided."],
    fields: [
      ...own,
      { name: "reason", label: needsReason ? "Reason" : "Reason (optional)", hint: LOGGED, required: needsReason, maxlength: 500 },
      hasClock && h("details", h("summary", "Move the run's clock"), field(clock)),
    ],
    label: () => (isStale ? "" : version ? confirm : "Preview"),
    onEdit(name) {
      if (name === "reason" || !isPreviewed || isQueued) return;
      [version, edits] = [null, edits + 1];
      showInDialog("", "");
    },
    async submit(values, isCurrent) {
      const asked = edits;
      const request = { ...(await say(values)), reason: values.reason, ...(values.now?.trim() && { now: values.now.trim() }) };
      if (!version) {
        const answer = await post(path, { ...request, dry_run: true });
        if (asked !== edits || !isCurrent()) return false;
        version = answer.version;
        showInDialog("", [h("b", "A preview: nothing is done yet. "), effectOf(answer.changes, true)], rowsIn(answer.changes));
        return false;
      }
      const answer = await post(path, { ...request, version }).catch((error) => {
        if (error.status === 409 && isPreviewed && !isQueued) version = null;
        else if (error.status === 409) isStale = true;
        throw error;
      });
      report(title, answer);
      return true;
    },
  });
  if (!version && !own.length) send();
}

function report(title, answer) {
  if (answer.is_queued) toast("warn", `${title}: stored. It enters the plan once every ruling that waits is decided.`);
  else if (answer.waiting.length) toast("warn", `${title}: a ruling now waits for approval. `, h("a", { href: "#/queue" }, "See it"));
  else toast("good", "Done. ", effectOf(answer.changes, false), rowsIn(answer.changes).length > 0 && [" ", h("a", { href: "#/changes" }, "See who")]);
}

function flightActions(flight) {
  const onFlight = (title, confirm, fields, say) => () =>
    act("actions/flight", {
      title,
      about: `${flight.origin} to ${flight.destination}, ${flight.leaves}.`,
      confirm,
      fields,
      say: (values) => ({ flight: flight.id, ...say(values) }),
    });
  const neverLeft = flight.hasLeft && { name: "force", label: "It never left, though its time has passed", type: "checkbox" };
  const delay = { name: "delay", label: "Its whole delay, in minutes", type: "number", min: 0, required: true, value: flight.delay || null };
  const cabin = { name: "cabin", label: "Cabin", choices: [["Y", "Y, economy"], ["W", "W, premium economy"], ["J", "J, business"], ["F", "F, first"]] };
  const seats = { name: "seats", label: "Unsold seats", type: "number", required: true, hint: "Before any that are only planned. Negative if it is oversold." };
  const airport = { name: "divert", label: "Airport where it ends", required: true };
  return {
    Cancel: onFlight(`Cancel ${flight.id}`, "Cancel the flight", [neverLeft], (values) => ({ cancel: true, force: "force" in values })),
    Reinstate: onFlight(`Reinstate ${flight.id}`, "Reinstate the flight", [], () => ({ reinstate: true })),
    Delay: onFlight(`Delay ${flight.id}`, "Delay the flight", [delay], (values) => ({ delay: Number(values.delay) })),
    "Set its free seats": onFlight(`Free seats of ${flight.id}`, "Set the seats", [seats, cabin], (values) => ({ free: { [values.cabin]: Number(values.seats) } })),
    "Divert it": onFlight(`Divert ${flight.id}`, "Divert the flight", [airport], (values) => ({ divert: values.divert })),
  };
}

controls.ofFlight = (flight) => {
  const { Cancel, Reinstate, Delay, ...others } = flightActions(flight);
  const more = () =>
    ask({ title: flight.id, about: "What has happened to it?", instead: Object.entries(others).map(([label, open]) => button(label, open)) });
  const isOff = flight.status === "cancelled" || flight.status === "diverted";
  const offered = { ...(isOff ? { Reinstate } : { Cancel }), ...(flight.status !== "cancelled" && { Delay, More: more }) };
  const buttons = Object.entries(offered).map(([label, open]) => button(label, signed(open), { "aria-label": `${label} ${flight.id}` }));
  return h("td.acts.bare", isOpen() && h("div.buttons", buttons));
};

// By the label of its button. `trip` is left out for what concerns the whole booking.
function partyActions(party, trip, seen) {
  const name = party.booking + (trip && party.trips.length > 1 ? `, trip ${trip.trip}` : "");
  const whose = { booking: party.booking, ...(trip && { trip: trip.trip }) };
  const record = (title, confirm, about, fields, say, more) => () =>
    act("actions/booking", { title: `${name}: ${title}`, confirm, about, fields, seen, say: (values) => ({ ...whose, ...say(values) }), ...more });
  const own = exceptionsOf(party.booking).map((place) => board.exception(place));
  const remark = own.find((each) => each.kind === "remark");
  const present = party.needs.map((need) => CODE_OF[need] ?? need);
  const recordNeeds = (title, confirm, about, value) => {
    const hint = "Such as MEDA, UMNR or WCHR. They add to what it has, and none takes all away.";
    return record(title, confirm, about, [{ name: "needs", label: "Codes", required: true, suggestions: NEEDS, value, hint }], ({ needs }) => ({ needs }));
  };
  const sizes = { name: "split", label: "Sizes of the parts", required: true, pattern: "\\s*\\d+([,+\\s]+\\d+)+\\s*", value: own.find((each) => each.split)?.split, hint: `Such as 1,${party.passengers - 1}. They add up to ${party.passengers}.` };
  const hotels = Object.entries(board.hotels).map(([hotel, airport]) => [hotel, `${hotel}, at ${airport}`]);
  const journey = trip?.flights;
  return {
    Accept: record("accept the journey", "Accept", `It keeps ${journey} for as long as that works, and is offered nothing better.`, [], () => ({ accept: true, journey }), { isPreviewed: false }),
    Decline: record("decline the journey", "Decline", `It is never given ${journey} again, and is planned afresh.`, [], () => ({ decline: true, journey })),
    Refund: record("refund", "Refund", "It leaves the plan, and gives up its seats.", [], () => ({ refund: true })),
    "Refund every trip": record("refund every trip", "Refund", "It gives up the seats of every trip to come.", [], () => ({ refund: true })),
    "Handled elsewhere": record("handled elsewhere", "Record it", "It leaves the plan, as when another airline takes it.", [], () => ({ handled: true })),
    "Ready at": record("ready at another time", "Record it", "It loses any journey that starts sooner.", [{ name: "ready", label: "When it can leave", required: true, hint: `${TIME} On the clock where it stands.` }], ({ ready }) => ({ ready })),
    "At another airport": record("at another airport", "Record it", "It is planned from there.", [{ name: "at", label: "Airport", required: true }], ({ at }) => ({ at })),
    Room: hotels.length > 0 && record("give it a room", "Give the room", "Others who have not moved in may give way.", [{ name: "room", label: "Hotel", choices: hotels }], ({ room }) => ({ room })),
    Needs: recordNeeds("needs", "Record the needs", "Its needs decide its priority."),
    "Confirm the need": remark && recordNeeds("confirm the need", "Record the needs", controls.wording(remark).reason, remark.reason.match(PROPOSED)?.[1]),
    "Dismiss the remark": remark && recordNeeds("dismiss the remark", "Dismiss it", "Recording the needs that it has already answers the remark.", present.join(" ") || "none"),
    Split: party.passengers > 1 && record("split", "Split", "Each part becomes a booking, and is planned by itself.", [sizes], ({ split }) => ({ split: split.match(/\d+/g).map(Number) })),
    "Other flights": () => override(party, trip, seen),
  };
}

// To one of the ranked options, or else to flights that the agent types.
function override(party, trip, seen, option) {
  const fields = [
    { name: "flights", label: "Flights", required: true, hint: "With spaces between, or the word ground." },
    { name: "cabins", label: "Cabin (optional)", hint: "Left empty, the best that can be had." },
  ];
  act("actions/override", {
    title: `${party.booking}: move to ${option?.flights ?? "other flights"}`,
    about: `${option ? `${option.text}. ` : ""}No later ruling moves it while this journey works.`,
    confirm: "Move the party",
    fields: option ? [] : fields,
    needsReason: true,
    seen,
    say: (values) => ({ booking: party.booking, trip: trip.trip, flights: (option ?? values).flights, cabins: (option ?? values).cabins }),
  });
}

controls.ofRuling = (ruling) => {
  const verdict = (label, about) => {
    const open = () =>
      act(`actions/${label.toLowerCase()}`, { title: `${label} ruling ${ruling.id}`, about, confirm: label, isPreviewed: false, hasClock: false, say: () => ({ ruling: ruling.id }) });
    return button(label, signed(open), { "aria-label": `${label} ruling ${ruling.id}` });
  };
  if (decided.includes(ruling.id)) return h("p.callout", "It has its verdict, and waits for those of the other rulings.");
  return h("div.buttons", verdict("Approve", ruling.if_approved), verdict("Reject", ruling.if_rejected));
};

async function chosenFiles() {
  const read = async (file) => {
    try {
      return [file.name, new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer())];
    } catch {
      throw new Refusal(400, { error: `${file.name} cannot be read as UTF-8. Save it as CSV UTF-8, and choose it again.` });
    }
  };
  return Object.fromEntries(await Promise.all([...byId("field-files").files].map(read)));
}

const sendRows = () =>
  act("actions/update", {
    title: "Send changed rows",
    about: "All that the files leave out stays as it is.",
    confirm: "Send the rows",
    fields: [{ name: "files", label: "Files", type: "file", multiple: true, required: true, hint: "Such as flights.csv, with each row's id and its changed columns." }],
    say: async () => ({ files: await chosenFiles() }),
  });

const closeRun = () =>
  act("actions/close", {
    title: "Close the run",
    about: "This signs the end of the log. A closed run takes nothing more, from anyone, and cannot be opened again.",
    confirm: "Close the run for good",
    isPreviewed: false,
    hasClock: false,
    needsReason: true,
    say: () => ({}),
  });
