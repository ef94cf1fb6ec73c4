// All that an agent types is in one dialog, which no news redraws. So nothing half typed is ever lost.
const dialog = byId("dialog");
const TOAST_MS = 12_000;
const agent = () => sessionStorage.getItem("tarmac-agent") ?? "";
const LOGGED = "It goes in the log, which others may read. Give no passenger's name.";
let toastTimer;

function toast(tone, ...children) {
  const dismiss = () => patch(byId("toast"));
  clearTimeout(toastTimer);
  patch(byId("toast"), h(`div.${tone}`, h("span", children), button("Dismiss", dismiss)));
  if (tone !== "bad") toastTimer = setTimeout(() => byId("toast").matches(":hover, :focus-within") || dismiss(), TOAST_MS);
}

// `suggestions` are offered, and `choices` are all there is. The rest are the input's attributes.
function field({ name, label, hint, tag = "input", choices, suggestions, ...attributes }) {
  const options = (choices ?? suggestions ?? []).map(([value, text]) => h("option", { value }, text));
  const described = { name, id: `field-${name}`, autocomplete: "off", "aria-describedby": hint && `hint-${name}`, ...attributes };
  const input = choices ? h("select", described, options) : h(tag, { list: suggestions && `list-${name}`, ...described });
  return h(
    attributes.type === "checkbox" ? "div.field.tick" : "div.field",
    h("label", { for: `field-${name}` }, label),
    input,
    suggestions && h("datalist", { id: `list-${name}` }, options),
    hint && h("small", { id: `hint-${name}` }, hint),
  );
}

const touched = new List(byId("dialog-rows"), {
  noun: "trip",
  size: 8,
  draw: (shown) => table("Whom it touches", CHANGE_HEADERS, shown.map((change) => changeRow(change, (booking) => booking))),
  empty: () => "",
});

// Those who come off worst are first.
function showInDialog(tone, said, rows = []) {
  const rank = (row) => (row.category && !row.new_flights ? 0 : row.misses_deadline ? 2 : 4) + (row.category === "general");
  patch(byId("dialog-said"), said && h(`div.callout.${tone}`, said));
  touched.page = 0;
  touched.show([...rows].sort((a, b) => rank(a) - rank(b)));
}

function showRefusal(error) {
  const { amendments = [], changes } = error.answer ?? {};
  const told = amendments.map(({ by, reason, news }) => h("li", h("b", by), `: ${[...news.slice(0, 10), reason].filter(Boolean).join(". ")}`));
  // The run words its refusals for the command line.
  const plain = capital(error.message.replace(/^--\w+: /, "").replaceAll("with --now", "under “Move the run's clock”"));
  const sentence = amendments.length ? `Not done. ${plain.replace(/ Nothing has changed by this request.*/, "")}` : plain;
  const advice = error.isUnsure !== false && " It may or may not have been done. It is safe to send it again.";
  showInDialog("bad", [h("p", sentence, advice), told.length > 0 && h("ul", told)], changes);
}

// `submit` gets the form's values, and returns true once the dialog has done its work. `label` names its button.
function ask({ title, about, fields = [], label, submit, onEdit = () => {}, instead = [], isSigned = true }) {
  const form = byId("dialog-form");
  const heading = h("h2", { id: "dialog-title" }, title);
  const isCurrent = () => dialog.open && heading.isConnected;
  let isBusy = false;
  const drawButtons = () =>
    patch(
      byId("dialog-buttons"),
      isSigned && h("span.note", `As ${agent()}`),
      instead,
      button("Back", () => dialog.close(), { "data-key": "back" }),
      label?.() && h("button.primary", { form: form.id, "data-key": "submit", "aria-disabled": String(isBusy) }, isBusy ? "Working…" : label()),
    );
  async function send() {
    if (isBusy || !label?.()) return;
    isBusy = true;
    drawButtons();
    try {
      if ((await submit(Object.fromEntries(new FormData(form)), isCurrent)) && isCurrent()) dialog.close();
    } catch (error) {
      if (isCurrent()) showRefusal(error);
      else toast("bad", `${title}: ${error.message}`);
    }
    isBusy = false;
    if (isCurrent()) drawButtons();
  }
  form.replaceChildren(...nodes([heading, about && h("p", about), fields.filter(Boolean).map((each) => (each instanceof Node ? each : field(each)))]));
  form.onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  form.oninput = ({ target }) => {
    onEdit(target.name);
    drawButtons();
  };
  // The second half of a double click, or a key that is held down, must not confirm what the first half previewed.
  dialog.onclick = (event) => {
    if (event.detail > 1 && event.target.matches(".primary")) event.preventDefault();
  };
  dialog.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    if (event.repeat) event.preventDefault();
    else if (event.ctrlKey || event.metaKey) form.requestSubmit();
  };
  showInDialog("", "");
  drawButtons();
  if (!dialog.open) dialog.showModal();
  (form.querySelector("input, select, textarea") ?? dialog.querySelector("button")).focus();
  return send;
}

function askName(then = () => {}) {
  ask({
    title: "Who are you?",
    about: "All that you do here is recorded under this name.",
    fields: [{ name: "agent", label: "Your name", required: true, maxlength: 80, pattern: ".*\\S.*", value: agent() }],
    label: () => "Continue",
    isSigned: false,
    submit(values) {
      sessionStorage.setItem("tarmac-agent", values.agent.trim());
      dialog.close();
      draw();
      then();
    },
  });
}

const signed = (act) => () => (agent() ? act() : askName(act));
