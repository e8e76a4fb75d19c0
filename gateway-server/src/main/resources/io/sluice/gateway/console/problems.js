import { opener } from "./cells.js";
import { byId, element, KeyedList, span } from "./dom.js";
import { clock, dateTime } from "./format.js";

const KINDS = {
  rejected: ["Rejected", "bad"],
  late: ["Late", "warn"],
  row_error: ["Row error", "bad"],
  gap: ["Gap", "bad"],
};

/** The list of the newest rows of sys.errors. */
export class Problems {
  #kind = byId("problems-kind");
  #list = new KeyedList(byId("problems"), ({ key }) => key, create);
  #problems = [];

  constructor() {
    this.#kind.onchange = () => this.#draw();
  }

  show(problems) {
    const repeats = new Map();
    this.#problems = problems.map((problem) => {
      const text = JSON.stringify(problem);
      repeats.set(text, (repeats.get(text) ?? 0) + 1);
      return { ...problem, key: repeats.get(text) + text };
    });
    this.#draw();
  }

  #draw() {
    const shown = this.#problems.filter(({ kind }) => [kind, ""].includes(this.#kind.value));
    this.#list.show(shown);
    byId("problems-empty").hidden = shown.length > 0;
  }
}

function create({ time, kind, stream, queryId, reason, payload }) {
  const [name, tone] = KINDS[kind];
  const source = [stream, queryId && `query ${queryId}`].filter(Boolean).join(" · ");
  const when = element(
    "time",
    { className: "muted push", title: dateTime(time) },
    `${clock(time)} UTC`,
  );
  return element(
    "li",
    {},
    element("header", {}, span(`badge ${tone}`, name), span("source", source), when),
    element("p", {}, reason),
    payload ? opener(payload, "Payload", payload) : null,
  );
}
