import { Chart } from "./chart.js";
import { byId, element, setBadge, setText, showText } from "./dom.js";
import { count, rate, whole } from "./format.js";
import { describeFailure } from "./messages.js";
import { RowTable } from "./row-table.js";

const MAX_RESULTS = 10;
const BADGES = {
  reconnecting: ["Reconnecting", "warn"],
  ended: ["Complete", "plain"],
  cut: ["Cut short", "warn"],
  stopped: ["Stopped", "plain"],
  failed: ["Failed", "bad"],
};

/** Shows one of the results of the latest script that had any. */
export class ResultView {
  #choice = byId("result-choice");
  #table = new RowTable(() => this.refresh());
  #chart = new Chart();
  #results = [];
  #result = null;
  #opened = 0;
  #shownWarnings = null;
  #isDue = false;

  constructor() {
    this.#choice.onchange = () => this.#select(this.#results[this.#choice.selectedIndex]);
    byId("follow").onclick = () => this.#table.follow();
    setText(
      byId("rows-empty"),
      "Run a query, or press ▶ beside a stream. Its rows show here as they happen, with a chart if they have a time and a number.",
    );
  }

  add(result, isFirst) {
    if (isFirst) {
      this.#results = [];
      this.#opened = 0;
      this.#choice.replaceChildren();
    }
    this.#results.push(result);
    this.#choice.add(new Option(`${++this.#opened}: ${result.label}`, "", true, true));
    if (this.#results.length > MAX_RESULTS) {
      this.#results.shift();
      this.#choice.remove(0);
    }
    this.#choice.hidden = this.#results.length === 1;
    this.#select(result);
  }

  /** Draws once for each frame at most, and not at all in a tab that is out of sight. */
  refresh() {
    if (this.#isDue || !this.#result) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw(this.#result);
    });
  }

  #select(result) {
    this.#result = result;
    showText(byId("result-label"), this.#choice.hidden ? result.label : null);
    this.#shownWarnings = null;
    this.#table.reset(result);
    this.#draw(result);
  }

  #draw(result) {
    const [state, tone] =
      BADGES[result.state] ?? (result.continuous ? ["Live", "good live"] : ["Reading", "good"]);
    setBadge(byId("result-state"), state, tone);
    setText(byId("result-count"), counts(result));
    setText(byId("result-notice"), this.#notice(result));
    byId("follow").hidden = !this.#table.isHeld;
    showText(byId("result-error"), result.failure && describeFailure(result.failure));
    showText(byId("rows-empty"), (result.total === 0 && whyEmpty(result)) || null);
    this.#drawWarnings(result);
    this.#chart.draw(result);
    this.#table.draw();
  }

  #notice({ state, rows, total }) {
    if (this.#table.isHeld) return `Holding still, with ${count(this.#table.unseen, "newer row")}`;
    if (state === "cut")
      return `Showing only the first ${count(rows.length, "row")}. Narrow the query with WHERE or LIMIT`;
    return total > rows.length ? `Showing only the newest ${count(rows.length, "row")}` : "";
  }

  #drawWarnings({ warnings, warningCount }) {
    if (this.#shownWarnings === warningCount) return;
    this.#shownWarnings = warningCount;
    byId("warnings").hidden = warningCount === 0;
    const kept =
      warningCount > warnings.length ? `, of which the last ${warnings.length} are kept` : "";
    setText(
      byId("warnings-summary"),
      `${count(warningCount, "warning")}${kept}. ${warnings.at(-1)}`,
    );
    byId("warnings-list").replaceChildren(
      ...warnings.toReversed().map((text) => element("li", {}, text)),
    );
  }
}

function counts({ total, leaving, continuous, rowsPerSecond, state }) {
  if (state === "cut") return "";
  const parts = [count(total, "row")];
  if (leaving > 0) parts.push(`${whole(total - leaving)} entered, ${whole(leaving)} left`);
  if (state === "open" && continuous && rowsPerSecond !== null)
    parts.push(`${rate(rowsPerSecond)}/s`);
  return parts.join(" · ");
}

function whyEmpty({ running, continuous }) {
  if (!running) return "No rows.";
  return continuous
    ? "Waiting for the first row. The query sees events from now on, and a window gives its rows when it closes."
    : "Working…";
}
