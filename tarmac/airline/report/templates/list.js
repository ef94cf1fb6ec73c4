// A long list, a page at a time, with filters that say how many each choice would leave.
const PRINTED_AT_MOST = 500;
const lists = new Set();
let isPrinting = false;

class List {
  // `draw` makes the body from one page of items. A filter has a `label`, and `of`, which gives an item's value or values.
  // It may have the `order` of its values, and the one that is `chosen`.
  constructor(element, { noun, size, draw, filters = [], tools = () => [], empty = () => "None match these filters." }) {
    Object.assign(this, { element, noun, size, draw, filters, tools, empty, page: 0, all: [] });
    element.tabIndex = -1;
    lists.add(this);
  }

  show(all = this.all) {
    const { filters } = this;
    const [values, seen] = [filters.map(() => ""), filters.map(() => new Map())];
    const counterOf = (times, value) => times.get(value) ?? times.set(value, { n: 0 }).get(value);
    this.all = all;
    this.items = all.filter((item) => {
      let missed = -1;
      for (let at = 0; at < filters.length; at++) {
        const value = (values[at] = filters[at].of(item));
        const chosen = filters[at].chosen;
        if (!chosen || (Array.isArray(value) ? value.includes(chosen) : value === chosen)) continue;
        if (missed >= 0) return false;
        missed = at;
      }
      // A filter's counts heed every filter but itself.
      for (let at = 0; at < filters.length; at++) {
        if (missed < 0 || missed === at) counterOf(seen[at], values[at]).n++;
      }
      return missed < 0;
    });
    this.tallies = seen.map((times) => {
      const tally = new Map();
      times.forEach(({ n }, some) => [].concat(some).forEach((value) => value && tally.set(value, (tally.get(value) ?? 0) + n)));
      return tally;
    });
    this.turnTo(this.page);
  }

  turnTo(page) {
    const { items, size, noun } = this;
    const pages = Math.max(1, Math.ceil(items.length / size));
    this.page = Math.min(Math.max(0, Math.trunc(page) || 0), pages - 1);
    const from = isPrinting && items.length <= PRINTED_AT_MOST ? 0 : this.page * size;
    const shown = items.slice(from, from + (isPrinting ? PRINTED_AT_MOST : size));
    const chosen = this.filters.filter((filter) => filter.chosen);
    const isPart = shown.length < items.length;
    const extent = [
      isPart && `${number(from + 1)} to ${number(from + shown.length)} of `,
      count(items.length, noun),
      h("span.printed", chosen.map((each) => ` · ${each.label}: ${each.chosen}`), isPart && ". The rest are not printed."),
    ];
    const choices = this.all.length > 0 && this.filters.length > 0;
    patch(
      this.element,
      choices && h("div.filters.screen", { "data-key": "filters" }, this.filters.map((each, at) => this.choice(each, at))),
      items.length > 0 && (choices || items.length > size) &&
        h("div.pager", { "data-key": "pager" }, h("span.extent", extent), this.tools(items), pages > 1 && this.pager(pages)),
      h("div", { "data-key": "body" }, items.length ? this.draw(shown) : this.empty(this.all)),
      this.page < pages - 1 && button("Next page", () => this.onward(), { class: "onward" }),
    );
    const field = this.element.querySelector(".pager input");
    if (field && field !== document.activeElement) field.value = this.page + 1;
  }

  onward() {
    this.turnTo(this.page + 1);
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }

  choice(filter, at) {
    const tally = this.tallies[at];
    const values = filter.order?.().filter((value) => tally.has(value)) ?? [...tally.keys()].sort();
    if (filter.chosen && !tally.has(filter.chosen)) values.unshift(filter.chosen);
    const option = (value) =>
      h("option", { value, selected: value === filter.chosen, "data-key": value }, `${value} (${number(tally.get(value) ?? 0)})`);
    const onchange = (event) => {
      filter.chosen = event.target.value;
      this.page = 0;
      this.show();
    };
    const select = h("select", { onchange, "aria-label": filter.label }, h("option", { value: "" }, "All"), values.map(option));
    return h(filter.chosen ? "label.chosen" : "label", h("span", filter.label), select);
  }

  pager(pages) {
    const step = (label, by, isEnd) =>
      h("button", { type: "button", "aria-disabled": String(isEnd), onclick: () => this.turnTo(this.page + by) }, label);
    const onchange = (event) => {
      this.turnTo(event.target.value - 1);
      event.target.value = this.page + 1;
    };
    return h(
      "span.pages.screen",
      step("Previous", -1, this.page === 0),
      h("label", h("input", { type: "number", min: 1, max: pages, "aria-label": "Page", onchange }), ` of ${number(pages)}`),
      step("Next", 1, this.page === pages - 1),
    );
  }
}

for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    isPrinting = event === "beforeprint";
    for (const list of lists) if (list.items && list.element.isConnected) list.turnTo(list.page);
  });
}
