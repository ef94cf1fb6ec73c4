"use strict";
// A user's text reaches the page only as text nodes.
const CARDS_AT_A_TIME = 10;
const [query, found, cards, more] = ["query", "found", "cards", "more"].map((id) => document.getElementById(id));
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let index;
let matches = [];

// The law's and the log's words would match nearly every card, and so would most labels.
function searchable([label, text]) {
  if (label === "Owed" || label === "Decided by") return "";
  return fold(label === "By ground" ? `${label} ${text}` : text);
}

// Parsed at the first search, so that a large report opens at once.
function load() {
  index = JSON.parse(document.getElementById("index").textContent);
  index.references = index.bookings.map(fold);
  index.noteTexts = index.notes.map((notes) => fold(notes.join(" ")));
  index.phraseTexts = index.phrases.map(searchable);
}

// Every word must occur. Exact references come first, then those found by reference or by the user's own columns.
function search(text) {
  const words = text.split(/\s+/).map((word) => {
    const inPhrase = index.phraseTexts.map((phrase) => phrase.includes(word));
    return { word, inCard: index.cards.map((card) => card.some((phrase) => inPhrase[phrase])) };
  });
  const [exact, named, others] = [[], [], []];
  index.references.forEach((reference, at) => {
    const isNamed = ({ word }) => reference.includes(word) || index.noteTexts[at]?.includes(word);
    const isOnCard = ({ inCard }) => inCard[index.cardOf[at]];
    if (reference === text) exact.push(at);
    else if (words.every(isNamed)) named.push(at);
    else if (words.every((word) => isNamed(word) || isOnCard(word))) others.push(at);
  });
  return exact.concat(named, others);
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function card(at) {
  const booking = index.bookings[at];
  const [[, status], ...lines] = index.cards[index.cardOf[at]].map((phrase) => index.phrases[phrase]);
  const notes = index.columns.map((column, place) => [column, index.notes[at][place]]).filter(([, text]) => text);
  const facts = [...notes, ...lines].flatMap(([label, text]) => [
    element("dt", label === "To do" ? "todo" : "", label),
    element("dd", "", text),
  ]);
  const badge = element("span", `badge ${status === "unseated" ? "bad" : status.startsWith("waiting") ? "warn" : "good"}`, status);
  const isOneOfSeveral = index.trips[at] > 1 || index.bookings[at + 1] === booking;
  const title = isOneOfSeveral ? `${booking}, trip ${index.trips[at]}` : booking;
  return element("article", "", element("h3", "", title, badge), element("dl", "facts", ...facts));
}

function showMore() {
  const shown = cards.childElementCount;
  cards.append(...matches.slice(shown, shown + CARDS_AT_A_TIME).map(card));
  more.hidden = cards.childElementCount >= matches.length;
}

function refresh() {
  const text = fold(query.value).trim();
  if (text && !index) load();
  matches = text ? search(text) : [];
  cards.replaceChildren();
  showMore();
  if (!text) found.textContent = "";
  else if (!matches.length) found.textContent = "No displaced booking matches. A booking that still works is not in the plan.";
  else found.textContent = matches.length === 1 ? "1 trip" : `${matches.length.toLocaleString("en")} trips`;
}

query.addEventListener("input", refresh);
query.form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-find]");
  if (link) {
    query.value = link.dataset.find;
    refresh();
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== query) {
    event.preventDefault();
    query.select();
    query.focus();
  }
});
window.addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details.printed")) details.open = true;
});
