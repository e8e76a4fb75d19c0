import { chartOptions } from "./chart-options.js";
import { byId, setText } from "./dom.js";
import { beginning, count, duration } from "./format.js";
import { MAX_SERIES, NO_COLUMN } from "./plot.js";
import UPlot from "./uplot.js";

const REDRAW_MILLIS = 250;
const NAME_LENGTH = 24;
const NO_COLUMN_NAMES = { value: "every number", group: "(all as one)" };

/** Draws a result's plot, and lets the user choose its columns. */
export class Chart {
  #area = byId("chart-area");
  #selects = { time: byId("chart-time"), value: byId("chart-value"), group: byId("chart-group") };
  #result = null;
  #uplot = null;
  #drawn = {};
  #timer = null;

  constructor() {
    for (const select of Object.values(this.#selects)) select.onchange = () => this.#choose();
    new ResizeObserver(() => this.#uplot?.setSize(this.#size())).observe(this.#area);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.#drawn = {};
      this.#redraw();
    });
  }

  draw(result) {
    if (result !== this.#result) {
      this.#result = result;
      this.#redraw();
    } else if (result.plot.version !== this.#drawn.version) {
      this.#timer ??= setTimeout(() => this.#redraw(), REDRAW_MILLIS);
    }
  }

  #redraw() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const plot = this.#result?.plot;
    byId("chart").hidden = !plot?.choice;
    if (!plot?.choice) {
      this.#drawn = { version: plot?.version };
      return;
    }
    const series = [...plot.series.values()];
    const data = series.length === 0 ? [[]] : UPlot.join(series.map((each) => each.arrays()));
    if (plot.choice !== this.#drawn.choice) this.#offerChoices(plot);
    setText(byId("chart-note"), note(plot, series));
    if (plot.choice === this.#drawn.choice && series.length === this.#drawn.series) {
      this.#uplot.setData(data);
    } else {
      this.#uplot?.destroy();
      byId("chart-legend").replaceChildren();
      const options = chartOptions(series, this.#area, byId("chart-legend"));
      this.#uplot = new UPlot({ ...options, ...this.#size() }, data, this.#area);
      // The legend has now taken its share of the height.
      this.#uplot.setSize(this.#size());
      this.#uplot.root.role = "img";
      this.#uplot.root.ariaLabel = "A chart of the rows in the table";
    }
    this.#drawn = { choice: plot.choice, series: series.length, version: plot.version };
  }

  #offerChoices({ candidates, choice }) {
    for (const [part, select] of Object.entries(this.#selects)) {
      const options = candidates[part].map(
        (index) => new Option(beginning(this.#result.columns[index].name, NAME_LENGTH), index),
      );
      if (NO_COLUMN_NAMES[part]) options.push(new Option(NO_COLUMN_NAMES[part], NO_COLUMN));
      select.replaceChildren(...options);
      select.value = choice[part];
    }
  }

  #choose() {
    const choice = Object.entries(this.#selects).map(([part, select]) => [
      part,
      Number(select.value),
    ]);
    this.#result.plot.choose(Object.fromEntries(choice), this.#result.rows);
    this.#redraw();
  }

  #size() {
    return {
      width: Math.max(this.#area.clientWidth, 200),
      height: Math.max(this.#area.clientHeight, 100),
    };
  }
}

function note({ hasMoreSeries, skipped }, series) {
  const notes = [];
  if (hasMoreSeries) notes.push(`Only the first ${MAX_SERIES} series are drawn.`);
  const thinned = series.filter((each) => each.isThinned).map((each) => each.spanMillis);
  if (thinned.length > 0)
    notes.push(`Showing the lowest and highest value of each ${duration(Math.max(...thinned))}.`);
  if (skipped > 0) notes.push(`${count(skipped, "value")} cannot be drawn.`);
  return notes.join(" ");
}
