// Finding trips by whole words: in their references, in the user's own columns, or among the plan's facts about them.
const PLAIN = { ø: "o", æ: "ae", œ: "oe", ß: "ss", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ħ: "h" };
const AS_ON_A_TICKET = { ä: "ae", ö: "oe", ø: "oe", ü: "ue", å: "aa" };
const APOSTROPHES = /['’‘`´ʼʻ′]/g;

// Each way to spell the text in plain words, with a space between two: O’Brien is "o brien" and "obrien".
function spellings(text) {
  let found = [text.toLowerCase()];
  if (/^[a-z0-9]*$/.test(found[0])) return found;
  if (/^[ -&(-_a-~]*$/.test(found[0])) return [found[0].replace(/[^a-z0-9]+/g, " ").trim()]; // ASCII, with no apostrophe.
  if (found[0].search(APOSTROPHES) >= 0) found = [" ", ""].map((gap) => found[0].replace(APOSTROPHES, gap));
  if (/[^\0-\x7f]/.test(found[0])) {
    const swap = (text, letters) => text.replace(/[^\0-\x7f]/g, (letter) => letters[letter] ?? letter);
    const plain = (text) => swap(text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase(), PLAIN);
    found = found.flatMap((each) => [each, swap(each.normalize("NFC"), AS_ON_A_TICKET)]).map(plain);
  }
  return [...new Set(found.map((each) => each.replace(/[^\p{L}\p{N}]+/gu, " ").trim()))];
}

const indexed = (texts) => texts.reduce((all, text) => `${all} ${spellings(text).join(" | ")} |`, "");
const holds = (text, term) => term.some((spelling) => text.includes(spelling));

// A live plan is indexed again at each change, and names seldom change with it.
const indexedBefore = new Map();

function ownWords(booking, cells = []) {
  if (!cells.length) return indexed([booking]);
  const known = indexedBefore.get(booking);
  if (known?.cells.length === cells.length && known.cells.every((cell, at) => cell === cells[at])) return known.words;
  return indexedBefore.set(booking, { cells, words: indexed([booking, ...cells]) }).get(booking).words;
}

class Search {
  constructor(board, others) {
    this.board = board;
    this.references = board.bookings.map((booking) => booking.toLowerCase());
    this.own = board.bookings.map((booking, row) => ownWords(booking, board.cells[row]));
    this.include(others);

    const airportsOf = (id) => [board.flightsById.get(id).origin, board.flightsById.get(id).destination];
    const ofRoute = (flights) => flights.concat(...flights.map(airportsOf));
    const [ofRoutes, ofPhrases] = [board.routes.map(ofRoute), board.phrases.map(factIn)];
    const { route, cause, start, lines, ends, lengths } = board.cards;
    this.ofCard = route.map((route, card) =>
      ofRoutes[route].concat(board.cards.class[card], cause[card], start[card],
        lines.slice(ends[card] - lengths[card], ends[card]).map((phrase) => ofPhrases[phrase])),
    );
    board.exceptions.row.forEach((row, place) => this.ofCard[board.cardOf[row]]?.push(board.matterOf(place).kind));
    // With those that no trip has: they find nothing, where their words apart might find much.
    const facts = new Set([...board.flightsById.keys(), ...Object.keys(board.exceptions.actions), ...Object.keys(board.hotels)]);
    for (const some of this.ofCard) for (const fact of some) if (fact) facts.add(fact);
    this.facts = [...facts].map((fact) => [fact, indexed([fact])]);
    this.factNames = new Set([...facts].flatMap(spellings));
  }

  // The bookings that are not in the plan, each with its `booking`, `cells` and `flights`.
  include(others) {
    const rows = this.board.bookings.length;
    this.references = this.references.slice(0, rows).concat(others.map(({ booking }) => booking.toLowerCase()));
    this.own = this.own.slice(0, rows).concat(others.map(({ booking, cells }) => ownWords(booking, cells)));
    Object.assign(this, { others, ofOther: others.map(({ flights }) => flights), joined: null });
  }

  // Each is a list of spellings. Words that together name a fact, such as "no room", are one term.
  terms(query) {
    const words = query.split(/[\s,;]+|(?<=\p{L})\/(?=\p{L})/u).filter((word) => spellings(word)[0]);
    const terms = [];
    while (words.length) {
      let taken = words.length;
      while (taken > 1 && !this.factNames.has(spellings(words.slice(0, taken).join(" "))[0])) taken--;
      terms.push(spellings(words.splice(0, taken).join(" ")).map((spelling) => ` ${spelling} `));
    }
    return terms;
  }

  // Places among the board's rows and then the others, the best first.
  find(query) {
    const { board, own } = this;
    const [terms, typed] = [this.terms(query), query.trim().toLowerCase()];
    const isFact = terms.map((term) => {
      const facts = new Set(this.facts.filter(([, text]) => holds(text, term)).map(([fact]) => fact));
      const [cards, others] = [this.ofCard, this.ofOther].map((all) => all.map((some) => some.some((fact) => facts.has(fact))));
      return (at) => (at < board.bookings.length ? cards[board.cardOf[at]] : others[at - board.bookings.length]);
    });
    const areFacts = terms.every((term) => this.factNames.has(term[0].trim()));
    const [exact, byFact, named, mixed] = [[], [], [], []];
    this.references.forEach((reference, at) => {
      if (reference === typed) exact.push(at);
      else if (!terms.length || !terms.every((term, n) => isFact[n](at) || holds(own[at], term))) return;
      else if (areFacts && isFact.every((test) => test(at))) byFact.push(at);
      else (terms.every((term) => holds(own[at], term)) ? named : mixed).push(at);
    });
    const rest = named.concat(mixed);
    // A remark that says "no room" is found, but is not counted among the trips that have none.
    if (areFacts) return { matches: exact.concat(byFact), asides: rest, near: [] };
    const matches = exact.concat(rest);
    return { matches, asides: [], near: matches.length || !terms.length ? [] : this.near(terms) };
  }

  // The trips that a change has taken off this flight, other than those `found` already.
  movedOff(flight, found) {
    const { bookings, trips, changes } = this.board;
    const had = changes.filter((change) => ` ${change.old_flights} `.toLowerCase().includes(` ${flight.toLowerCase()} `));
    const [moved, known] = [new Set(had.map((change) => `${change.trip} ${change.booking}`)), new Set(found)];
    return moved.size ? range(bookings.length).filter((row) => moved.has(`${trips[row]} ${bookings[row]}`) && !known.has(row)) : [];
  }

  // References and names that hold what was typed as part of a word, or with other spaces.
  near(terms) {
    this.joined ??= this.own.map((text) => text.replaceAll(" ", ""));
    const parts = terms.map((term) => term.map((spelling) => spelling.replaceAll(" ", "")));
    return range(this.joined.length).filter((at) => parts.every((part) => holds(this.joined[at], part)));
  }
}

function factIn([label, text]) {
  if (label === "Hotel") return text.replace(/, [\d,]+ rooms?, night of .*$/, "");
  return label === "Status" ? text : label === "By ground" ? "by ground" : "";
}
