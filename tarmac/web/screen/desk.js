// The desk: which view is shown, and keeping it up with the run.
const VIEWS = {
  queue: ["waiting", "outcome", "exceptions"],
  flights: ["flights"],
  changes: ["changes"],
  outcome: ["outcome", "overview", "ending"],
  rulings: ["proceedings"],
  party: ["party"],
  find: ["found", "result-list"],
};
let state = {}; // The latest from the stream.
let shown = {}; // The report that is on the screen: its `version`, and the `page` of which the written parts are copied.
let [roster, decided, fault] = [null, [], ""];
const left = new Map(); // By address: where the agent was in it.

const isOpen = () => (state.status ?? board.status) !== "closed";

function view() {
  const [, name, rest] = location.hash.match(/^#\/(\w+)\/?(.*)$/) ?? [];
  if (/^#(entry|round)-/.test(location.hash)) return { name: "rulings" };
  if (location.hash === "#find" && query.value.trim()) return { name: "find" };
  if (name === "party") return { name, booking: new URLSearchParams(`b=${rest}`).get("b") };
  return { name: Object.hasOwn(VIEWS, name) && name !== "find" ? name : "queue" };
}

function setFault(message) {
  if (fault === message) return;
  fault = message;
  drawFrame();
}

// Each part of a report is copied once, when it is first seen.
function copy(selector, into = document.querySelector(selector)) {
  const part = shown.page.querySelector(selector);
  if (!part) return;
  patch(into, [...part.childNodes]);
  part.remove();
  finish(into);
}

function drawFrame() {
  const { name } = view();
  const status = state.status ?? board?.status;
  const banner = (tone, ...children) => h(`p.callout.${tone}`, children);
  for (const id of Object.values(VIEWS).flat()) byId(id).hidden = !board || !VIEWS[name].includes(id);
  byId("waiting").hidden ||= !board.waiting.length;
  byId("ending").hidden ||= !isOpen();
  document.body.dataset.view = name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  patch(byId("presence"),
    fault ? h("span.lost", "Not live") : state.version && (state.version === shown.version ? h("span", "Live") : h("span.behind", "Updating")),
    button(agent() || "Give your name", () => askName(), { title: "Change the name under which you act" }));
  patch(byId("banners"),
    fault && banner("bad", fault, board && " What you see may be out of date."),
    !board && !fault && banner("", "Opening the plan…"),
    state.trouble && banner("bad", state.trouble),
    status === "closed" && banner("", "The run is closed, so the plan can no longer change."),
    status === "waiting for approval" && name !== "queue" &&
      banner("warn", "A ruling waits for approval, so this plan is provisional. ", h("a", { href: "#/queue" }, "Decide it")),
    status === "waiting for approval" && state.queued > 0 && banner("", `${count(state.queued, "request")} will enter once every ruling is decided.`));
}

function drawQueue() {
  const last = board.amendments.at(-1);
  const news = last && shorten(last.news[0] ?? last.reason, 90);
  patch(byId("latest"), "Most urgent first. ", last && h("a", { href: "#/changes" }, `Last change, by ${last.by}${news && ": "}${news}`));
  waiting.show(board.waiting);
  exceptions.show(range(board.exceptions.row.length));
}

function drawChanges() {
  patch(byId("sending"), isOpen() && button("Send changed rows", signed(sendRows)));
  showChanges();
}

function drawOutcome() {
  copy("#overview");
  patch(byId("ending"), h("h2", "End of the disruption"), h("p", "Close the run once nobody is left to rebook."), button("Close the run", signed(closeRun)));
}

function drawRulings() {
  shown.page.getElementById("proceedings")?.prepend(shown.page.getElementById("rulings"));
  copy("#proceedings");
  copy("footer");
}

function draw() {
  me = agent();
  drawFrame();
  if (!board) return;
  const draws = { queue: drawQueue, flights: showFlights, changes: drawChanges, outcome: drawOutcome, rulings: drawRulings, party: drawParty, find: showResults };
  draws[view().name]();
}

function navigate(event) {
  const { name, booking } = view();
  if (event) left.set(new URL(event.oldURL).hash || "#/queue", { top: scrollY, focused: lastFocused });
  if (name === "party" && opened.booking !== booking) opened = { booking, options: {} };
  if (name === "party") fetchParty();
  if (name === "find") fetchRoster();
  else if (name !== "party" && location.hash !== "#find" && document.activeElement !== query) query.value = "";
  if (byId("toast").querySelector(".good")) patch(byId("toast"));
  draw();
  if (!event || (document.activeElement === query && name !== "party")) return;
  const { top = 0, focused } = left.get(location.hash || "#/queue") ?? {};
  const start = VIEWS[name].map(byId).find((part) => !part.hidden && part.id !== "outcome");
  if (start) start.tabIndex = -1;
  (focused?.checkVisibility() && focused !== query ? focused : start)?.focus({ preventScroll: true });
  scrollTo(0, top);
  reveal(byId(location.hash.slice(1).match(/^(entry|round)-\d+$/)?.[0]));
}

// Fetching

const fetchReport = paced(async () => {
  if (shown.version && shown.version === state.version) return;
  const response = await call("report");
  // The data is most of a report, and need not go through the parser of HTML.
  const [html, data] = (await response.text()).split(/<script id="board"[^>]*>/);
  const [page, isFirst] = [new DOMParser().parseFromString(html, "text/html"), !board];
  board = new Board(data.slice(0, data.indexOf("<")));
  shown = { version: response.headers.get("Tarmac-Version"), page };
  document.title = page.title;
  for (const part of ["h1 + p", "h1", "#outcome"]) copy(part);
  if (state.version) fault = "";
  draw();
  if (isFirst) reveal(byId(location.hash.slice(1)));
  if (roster && view().name === "find") fetchRoster();
}, 0.5);

const fetchWork = paced(async () => {
  const [answer, rulings] = await Promise.all([get("work"), state.status === "waiting for approval" && get("rulings")]);
  const isNews = JSON.stringify([answer.items, rulings.decided ?? []]) !== JSON.stringify([[...work.values()], decided]);
  setWork(answer.items);
  decided = rulings.decided ?? [];
  if (state.version) setFault("");
  if (isNews) draw();
}, 1);

// Every booking of the case, so that the search also finds those whose flights work.
const fetchRoster = paced(async () => {
  const response = await call("roster", { headers: roster ? { "If-None-Match": roster.tag } : {} });
  if (response.status === 304) return;
  roster = { ...(await response.json()), tag: response.headers.get("ETag") };
  search?.include(controls.others());
  if (view().name === "find") draw();
}, 3);

const leftThePlan = controls.others;
controls.others = () => {
  if (!roster) return leftThePlan();
  const known = new Set(board.bookings);
  const other = (at) => ({
    booking: roster.bookings[at],
    flights: roster.flights[at].split(" ").filter(Boolean),
    passengers: roster.passengers[at],
    cells: board.columns.map((column) => roster.cells[roster.columns.indexOf(column)]?.[at] ?? ""),
  });
  const others = range(roster.bookings.length).filter((at) => !known.has(roster.bookings[at])).map(other);
  const listed = new Set(others.map(({ booking }) => booking));
  return others.concat(leftThePlan().filter(({ booking }) => !listed.has(booking)));
};
controls.notFound = () => (roster ? "Check the spelling, or try the reference." : "Still looking among the bookings whose flights work…");
controls.linkTo = (booking) => h("a", { href: `#/party/${encodeURIComponent(booking)}` }, booking);
flights.filters[0].chosen = "Yet to leave";

byId("banners").after(byId("find")); // So that it is in the same place in every view.
let lastFocused;
document.querySelector("main").addEventListener("focusin", ({ target }) => (lastFocused = target));
addEventListener("hashchange", navigate);
query.addEventListener("focus", () => roster || fetchRoster());
query.addEventListener("input", () => {
  const oldURL = location.href;
  if (location.hash === "#find") return query.value.trim() ? drawFrame() : draw();
  history.pushState(null, "", "#find"); // To follow a link would take the focus from the box.
  navigate({ oldURL });
});
// Enter goes to the booking, if one was found or its reference was typed.
query.form.addEventListener("submit", () => {
  if (location.hash !== "#find") query.dispatchEvent(new Event("input"));
  const links = [...byId("result-list").querySelectorAll("h3 a")];
  const isClear = links.every((link) => link.hash === links[0].hash) || links[0].textContent.toLowerCase() === query.value.trim().toLowerCase();
  if (links.length && isClear) location.hash = links[0].hash;
});

fetchReport();
fetchWork();
navigate();
follow(
  (next) => {
    const isNewPlan = next.version !== state.version;
    [state, fault] = [next, ""];
    drawFrame();
    fetchWork();
    if (!isNewPlan) return;
    fetchReport();
    fetchParty();
  },
  (error) => setFault(error.status === 401 ? error.message : "The desk's server cannot be reached. Trying again."),
);
