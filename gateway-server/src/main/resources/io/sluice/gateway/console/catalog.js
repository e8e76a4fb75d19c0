import { byId, element, KeyedList, setText, showText, span } from "./dom.js";
import { rate } from "./format.js";

const KINDS = {
  stream: { name: "stream", select: "SELECT STREAM" },
  derived_stream: { name: "derived", select: "SELECT STREAM" },
  materialized_view: { name: "view", select: "SELECT IRSTREAM" },
  view: { name: "plain view", select: "SELECT" },
  lookup_table: { name: "lookup table", select: "SELECT" },
  table: { name: "table", select: "SELECT" },
  subscription: { name: "subscription", select: "SELECT STREAM" },
  system_stream: { name: "system", select: "SELECT STREAM" },
  system_table: { name: "system", select: "SELECT" },
};

/** So few objects are listed with their columns open. */
const FEW = 20;

const isSystem = ({ kind }) => kind.startsWith("system");

/** The list of streams, views and tables. */
export class Catalog {
  #filter = byId("catalog-filter");
  #list = new KeyedList(
    byId("catalog"),
    ({ kind, name, columns }) => JSON.stringify([kind, name, columns]),
    (object) => this.#create(object),
  );
  #onQuery;
  #objects = null;
  #streams = new Map();

  constructor(onQuery) {
    this.#onQuery = onQuery;
    this.#filter.oninput = () => this.#draw();
  }

  setObjects(objects) {
    this.#objects = objects.toSorted(
      (one, other) => isSystem(one) - isSystem(other) || one.name.localeCompare(other.name, "en"),
    );
    this.#draw();
  }

  setStreams(streams) {
    this.#streams = new Map(streams.map((stream) => [stream.name, stream]));
    this.#draw();
  }

  #draw() {
    if (!this.#objects) return;
    const wanted = this.#filter.value.trim().toLowerCase();
    const shown = this.#objects.filter((object) =>
      [object, ...object.columns].some(({ name }) => name.toLowerCase().includes(wanted)),
    );
    for (const [index, item] of this.#list.show(shown).entries()) {
      const stream = this.#streams.get(shown[index].name);
      setText(item.querySelector(".activity"), activity(shown[index], stream));
      item.querySelector(".activity").classList.toggle("bad", Boolean(stream?.problem));
      showText(item.querySelector(".problem"), stream?.problem);
      item.querySelector("summary").title = `${shown[index].name}\n${shown[index].remarks}`;
    }
    const hint = wanted
      ? shown.length === 0 && "No name or column has that in it."
      : shown.every(isSystem) &&
        "No streams yet. Declare one with CREATE STREAM, or insert the example.";
    showText(byId("catalog-empty"), hint || null);
  }

  #create(object) {
    const { kind, name, sqlName, columns } = object;
    const summary = element("summary", {}, span("name", name), span("activity muted", ""));
    const fields = columns.map((column) =>
      element(
        "div",
        { title: `${column.name} ${column.type}` },
        element("dt", {}, column.name),
        element("dd", {}, column.type),
      ),
    );
    const open = !isSystem(object) && this.#objects.filter((each) => !isSystem(each)).length <= FEW;
    const sql = `${KINDS[kind].select} * FROM ${sqlName};`;
    const query = element(
      "button",
      {
        type: "button",
        className: "quiet",
        ariaLabel: `Query ${name}`,
        title: sql,
        onclick: () => this.#onQuery(sql),
      },
      "▶",
    );
    const list = element("dl");
    for (const field of fields) list.append(field);
    return element(
      "li",
      { className: isSystem(object) ? "system" : "" },
      element("details", { open }, summary, element("p", { className: "problem bad" }), list),
      query,
    );
  }
}

function activity({ kind }, stream) {
  if (stream?.problem) return stream.state;
  const perSecond = stream?.counts.eventsPerSecond;
  return perSecond > 0 ? `${rate(perSecond)}/s` : KINDS[kind].name;
}
