// Building and updating the page. A user's text reaches it only as text nodes and attribute values.
const byId = (id) => document.getElementById(id);
const number = (n) => String(n).replace(/\B(?=(\d{3})+$)/g, ",");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const range = (length) => new Array(length).fill(0).map((_, at) => at);
const HANDLERS = ["onclick", "onchange"];

const nodes = (children) =>
  children.flat(Infinity).filter(Boolean).map((child) => (child instanceof Node ? child : document.createTextNode(child)));

// As h("a.note", { href }, "text"). The attributes may be left out, and so is any child that is empty.
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ").trim();
  for (const [key, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (HANDLERS.includes(key)) made[key] = value;
    else if (value !== false && value != null) made.setAttribute(key, value === true ? "" : value);
  }
  made.append(...nodes(children));
  return made;
}

// Makes `parent` show these children, keeping what it can of those that it has, and with them focus and selection.
function patch(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const [body, place] = focused ? [focused.closest("tbody"), focused.closest("tr")?.sectionRowIndex] : [];
  patchChildren(parent, nodes(children));
  if (!focused || focused === document.activeElement) return;
  // If its row has gone, the next takes over. A link does, where a second press of a key can do no harm.
  const heir = body?.isConnected && body.rows[Math.min(place, body.rows.length - 1)]?.querySelector("a");
  [focused, heir, parent.closest("[tabindex]")].find((each) => each?.isConnected && each.offsetParent)?.focus({ preventScroll: true });
}

function patchChildren(parent, wanted) {
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? node.id ?? ""}`;
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) spare.set(keyOf(node), (spare.get(keyOf(node)) ?? []).concat(node));
  const kept = wanted.map((node) => patchNode(spare.get(keyOf(node))?.pop(), node));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patchNode(old, wanted) {
  if (!old) return wanted;
  if (!old.attributes) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return old;
  }
  if (old.dataset.drawn !== undefined) return old; // A script fills it.
  // What a person has unfolded stays so.
  const names = new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()].filter((name) => name !== "open"));
  for (const name of names) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== wanted.getAttribute(name)) old.setAttribute(name, wanted.getAttribute(name));
  }
  for (const name of HANDLERS) old[name] = wanted[name];
  const chosen = wanted.localName === "select" ? wanted.value : null;
  patchChildren(old, [...wanted.childNodes]);
  if (chosen !== null && old.value !== chosen) old.value = chosen;
  return old;
}

const badge = (text, tone = "") => h(`span.badge.${tone}`, text);
const small = (...children) => nodes(children).length > 0 && h("small", children);
const facts = (lines) => h("dl.facts", lines.map(([label, text, tone]) => [h(`dt.${tone ?? ""}`, label), h("dd", text)]));
// A double click is one click, since by its second the button may mean something else.
const button = (label, act, attributes = {}) =>
  h("button", { type: "button", onclick: (event) => event.detail > 1 || act(event), ...attributes }, label);

// A header that starts with # is of a column of numbers.
function table(label, headers, rows) {
  const head = headers.map((text) => h(text.startsWith("#") ? "th.n" : "th", { scope: "col" }, text.replace("#", "")));
  return labelCells(h("table", { "aria-label": label }, h("thead", h("tr", head)), h("tbody", rows)));
}

// On a phone each row is a block, and each cell needs its header beside it.
function labelCells(table) {
  const headers = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const row of table.tBodies[0].rows) {
    for (const cell of row.cells) if (cell.localName === "td") cell.dataset.label = headers[cell.cellIndex];
  }
  return table;
}

function saveCsv(name, rows) {
  const encode = (cell) => {
    const text = typeof cell === "string" && RUNS_AS_FORMULA.test(cell) ? `'${cell}` : String(cell);
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const text = rows.map((row) => `${row.map(encode).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
