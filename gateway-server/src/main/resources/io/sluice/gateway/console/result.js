import { sleep } from "./gateway.js";
import { Plot } from "./plot.js";

const MAX_ROWS = 10_000;
const MAX_WEIGHT = 16_000_000;
const MAX_WARNINGS = 100;

/** A row weighs its characters, and this for each cell. */
const CELL_WEIGHT = 16;

/** After a page as light as this the reader has caught up, and lets some rows gather. */
const LIGHT_PAGE = 100_000;
const GATHER_MILLIS = 100;

const RATE_SECONDS = 6;

/** What is kept of a result: the newest rows of a continuous one, and the first of any other. */
export class Result {
  /** "open", "reconnecting", "ended", "cut", "stopped" or "failed". */
  state = "open";
  /** Replaced and never changed, so that a reader can hold on to one moment's. */
  rows = [];
  total = 0;
  leaving = 0;
  rowsPerSecond = null;
  warnings = [];
  warningCount = 0;
  failure = null;

  #statement;
  #allLeave;
  #weight = 0;
  #warningOffset = 0;
  /** The totals of the last few seconds, oldest first. */
  #totals = [{ time: performance.now(), total: 0 }];

  constructor(statement, { columns, continuous }, label, allLeave) {
    this.#statement = statement;
    this.#allLeave = allLeave;
    this.label = label;
    this.columns = columns;
    this.continuous = continuous;
    this.hasOperation = continuous && columns[0].name === "_op";
    this.plot = new Plot(columns, this.hasOperation);
  }

  get running() {
    return this.state === "open" || this.state === "reconnecting";
  }

  /** Reads until the result ends, fails or is stopped. */
  async read(onChange) {
    const onUnreachable = () => {
      if (this.running) this.state = "reconnecting";
      onChange();
    };
    try {
      while (this.running) {
        const page = await this.#statement.fetch(this.total, this.#warningOffset, onUnreachable);
        if (!this.running) break;
        this.state = "open";
        const weight = this.#take(page);
        onChange();
        if (this.running && this.continuous && weight < LIGHT_PAGE) await sleep(GATHER_MILLIS);
      }
    } catch (error) {
      if (this.running) this.#end(error);
    }
    this.#statement.close();
    onChange();
  }

  stop() {
    if (this.running) this.state = "stopped";
    return this.#statement.close();
  }

  #take(page) {
    const rows = page.rows.map((cells) => this.#row(cells));
    const weight = rows.reduce((sum, row) => sum + row.weight, 0);
    this.#keep(rows, weight);
    this.plot.add(
      this.continuous ? rows : rows.filter((row) => row.number <= this.rows.length),
      this.rows,
    );
    this.#measureRate();
    this.#warningOffset += page.warnings.length;
    this.warningCount = this.#warningOffset + page.warningsLeftOut;
    this.warnings = this.warnings.concat(page.warnings).slice(-MAX_WARNINGS);
    if (page.last && this.running) this.#end(page.endedBy);
    return weight;
  }

  #row(cells) {
    const leaves = this.hasOperation ? cells[0] === "-" : this.#allLeave;
    if (leaves) this.leaving++;
    const weight = cells.reduce((sum, cell) => sum + CELL_WEIGHT + (cell?.length ?? 0), 0);
    return { number: ++this.total, cells, leaves, weight };
  }

  #keep(added, weight) {
    const rows = this.rows.concat(added);
    this.#weight += weight;
    let from = 0;
    let to = rows.length;
    while (to - from > MAX_ROWS || (this.#weight > MAX_WEIGHT && to - from > 1)) {
      this.#weight -= rows[this.continuous ? from++ : --to].weight;
    }
    if (to < rows.length) this.state = "cut";
    this.rows = rows.slice(from, to);
  }

  #measureRate() {
    const time = performance.now();
    if (time - this.#totals.at(-1).time < 1000) return;
    const [oldest] = this.#totals;
    this.rowsPerSecond = ((this.total - oldest.total) * 1000) / (time - oldest.time);
    this.#totals = [...this.#totals, { time, total: this.total }].slice(-RATE_SECONDS);
  }

  #end(failure) {
    this.state = failure ? "failed" : "ended";
    this.failure = failure;
  }
}
