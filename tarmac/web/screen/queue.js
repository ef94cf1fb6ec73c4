// The queue: the report's exceptions, with who has taken each, their notes, and what is done.
const STATES = { open: ["To do", "Not taken"], mine: ["To do", "Taken", "Mine"], taken: ["To do", "Taken"], done: ["Done"] };
const UNTOUCHED = { state: "open", by: "", notes: [] };
const NOTES_IN_QUEUE = 2;
const PROPOSED = /tarmac booking --needs ([^:]+):/;
const sending = new Set();
let work = new Map(); // By id: only the exceptions that somebody has touched.
let worked = new Set(); // Their bookings, which saves making the ids of all the others.
let me = "";

const idOf = (each) => [each.kind, each.airport, each.night, each.trip, each.booking || each.reason.split(", ")[0]].join("|");
const bookingIn = (id) => id.split("|").slice(4).join("|");
const workOn = (each) => work.get(idOf(each)) ?? UNTOUCHED;

function exceptionsOf(booking) {
  const { row } = board.exceptions;
  return range(row.length).filter((place) => board.bookings[row[place]] === booking);
}

function setWork(items) {
  work = new Map(items.map((item) => [item.id, item]));
  worked = new Set(items.map((item) => bookingIn(item.id)));
}

function timeOf(at) {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return new Date(at).toLocaleString("en-GB", { hour: "2-digit", minute: "2-digit", ...(!isToday && { day: "numeric", month: "short" }) });
}

const noteLine = ({ by, at, text }) => h("p.remark", h("span.note", `${by}, ${timeOf(at)}: `), text);

async function workOnIt(id, action, more) {
  const item = await post("work", { id, action, ...more });
  setWork([...work.values(), item]);
  draw();
  return true;
}

// For a button that acts at once.
const atOnce = (id, action, then) =>
  signed(async () => {
    if (sending.has(id)) return;
    sending.add(id);
    await workOnIt(id, action).then(then, (error) => toast("bad", error.message));
    sending.delete(id);
  });

function workButtons(each, item) {
  const [id, name] = [idOf(each), `${each.booking || each.airport}, ${each.kind}`];
  const isOthers = item.state === "taken" && item.by !== me;
  const text = { name: "text", label: "Note", tag: "textarea", rows: 3, maxlength: 2000, hint: "For this desk and the next shift. It never enters the log." };
  const asking = (title, label, action, about, more) =>
    signed(() =>
      ask({
        title: `${title}: ${name}`,
        about,
        fields: [{ ...text, required: action === "note" }],
        label: () => label,
        submit: (values) => workOnIt(id, action, { text: values.text, ...more }),
      }));
  const undo = () => toast("good", `${name} is done. `, button("Undo", atOnce(id, "reopen", () => patch(byId("toast")))));
  const offered = [
    item.state === "open" && ["Take", atOnce(id, "take")],
    item.state === "done" && ["Reopen", atOnce(id, "reopen")],
    item.state === "taken" && !isOthers && ["Release", atOnce(id, "release")],
    isOthers && ["Take over", asking("Take over", "Take it over", "take", `${item.by} has had it since ${timeOf(item.at)}.`, { force: true })],
    ["Note", asking("Note", "Add the note", "note", controls.wording(each).reason)],
    item.state !== "done" && !isOthers && ["Done", atOnce(id, "done", undo)],
  ];
  return offered.filter(Boolean).map(([label, open]) => button(label, open, { "aria-label": `${label} ${name}` }));
}

controls.headers = ["Desk"];

controls.ofException = (each) => {
  const item = workOn(each);
  return h(
    "td.acts.bare",
    h("div.buttons", workButtons(each, item)),
    item.state === "taken" && badge(`taken by ${item.by}, ${timeOf(item.at)}`, item.by === me ? "" : "plain"),
    item.state === "done" && badge(`done by ${item.by}, ${timeOf(item.at)}`, "good"),
  );
};

// The outputs name a command where the desk has a button.
controls.wording = ({ kind, reason, action }) =>
  kind === "remark"
    ? { reason: reason.replace(PROPOSED, "$1 is confirmed:"), action: "Ask the party. Then confirm the need, or dismiss the remark, on its page." }
    : { reason: reason.replace(/: tarmac booking --split [\d,]+\.$/, "."), action };

controls.notesOn = (each) => {
  const { notes } = workOn(each);
  const earlier = view().name === "party" || !each.booking ? 0 : Math.max(0, notes.length - NOTES_IN_QUEUE);
  return [earlier > 0 && h("p.remark.note", `${count(earlier, "earlier note")} on the party's page`), notes.slice(earlier).map(noteLine)];
};

controls.savedColumns = ["state", "agent", "desk notes"];
controls.savedCells = (each) => {
  const { state, by, notes } = workOn(each);
  return [state, state === "open" ? "" : by, notes.map((note) => `${note.by}: ${note.text}`).join("\n")];
};

exceptions.filters.unshift({
  label: "Show",
  chosen: "To do",
  order: () => ["To do", "Not taken", "Mine", "Taken", "Done"],
  of(place) {
    const row = board.exceptions.row[place];
    if (row >= 0 && !worked.has(board.bookings[row])) return STATES.open;
    const item = workOn(board.exception(place));
    return STATES[item.state === "taken" && item.by === me ? "mine" : item.state];
  },
});
