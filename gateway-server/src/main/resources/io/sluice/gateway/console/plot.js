import { Series } from "./series.js";

export const MAX_SERIES = 10;

/** As the value: a series for each number column. As the group: none. */
export const NO_COLUMN = -1;

const SAMPLE_ROWS = 50;
const NUMBER_TEXT = /^-?\d+(\.\d+)?(E-?\d+)?$/;
const TIME_TEXT = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;
const WINDOW_END = /^window_end(\(\))?$/i;
const KEY_NAME = /^id$|_id$|[a-z]Id$|^ID$|_ID$/;

/** The chart's axes have no ticks for more. */
const LARGEST = 1e30;

/** Which columns of a result are charted, and the points that its rows have given. */
export class Plot {
  /** The indexes of the columns that may be a time, a value and a group. Null with no chart. */
  candidates = null;
  choice = null;
  series = new Map();
  hasMoreSeries = false;
  /** Rows with no time, or a value that is NULL, not a number or too large. */
  skipped = 0;
  /** Changes whenever the points do. */
  version = 0;

  #columns;
  #hasOperation;

  constructor(columns, hasOperation) {
    this.#columns = columns;
    this.#hasOperation = hasOperation;
  }

  add(rows, keptRows) {
    if (rows.length === 0) return;
    if (this.choice) {
      this.#plot(rows);
      return;
    }
    const candidates = this.#findCandidates(rows.slice(-SAMPLE_ROWS));
    if (candidates.time.length > 0 && candidates.value.length > 0) {
      this.candidates = candidates;
      this.choose(this.#likelyChoice(), keptRows);
    }
  }

  /** Begins again, from the rows that the result has kept. */
  choose(choice, keptRows) {
    this.choice = choice;
    this.series = new Map();
    this.hasMoreSeries = false;
    this.skipped = 0;
    this.#plot(keptRows);
  }

  #plot(rows) {
    const { time, value, group } = this.choice;
    const values =
      value === NO_COLUMN ? this.candidates.value.filter((index) => index !== group) : [value];
    for (const { cells, leaves } of rows) {
      // Under IRSTREAM such a row repeats one that has entered.
      if (leaves && this.#hasOperation) continue;
      const x = parseTime(cells[time]);
      for (const column of values) {
        const y = cells[column] ? Number(cells[column]) : Number.NaN;
        if (Number.isNaN(x) || !(Math.abs(y) < LARGEST)) this.skipped++;
        else this.#seriesOf(cells, column)?.add(x, y);
      }
    }
    this.version++;
  }

  #seriesOf(cells, column) {
    const { value, group } = this.choice;
    const key =
      group === NO_COLUMN ? column : `${column}${cells[group] === null ? "" : `:${cells[group]}`}`;
    if (!this.series.has(key)) {
      if (this.series.size === MAX_SERIES) {
        this.hasMoreSeries = true;
        return null;
      }
      const name = this.#columns[column].name;
      const member = group === NO_COLUMN ? null : (cells[group] ?? "NULL") || "empty";
      this.series.set(
        key,
        new Series(member && value === NO_COLUMN ? `${member}: ${name}` : (member ?? name)),
      );
    }
    return this.series.get(key);
  }

  /** The fields of a schemaless stream have no type, so their values tell. */
  #findCandidates(sample) {
    const candidates = { time: [], value: [], group: [] };
    for (const [index, { type, number }] of this.#columns.entries()) {
      if (index === 0 && this.#hasOperation) continue;
      const texts =
        type === "ANY"
          ? sample.map(({ cells }) => cells[index]).filter((text) => text !== null)
          : [];
      const allMatch = (pattern) => texts.length > 0 && texts.every((text) => pattern.test(text));
      if (type === "DATETIME" || type === "DATE" || allMatch(TIME_TEXT)) {
        candidates.time.push(index);
        continue;
      }
      if (number || allMatch(NUMBER_TEXT)) candidates.value.push(index);
      if (/^(STRING|BOOLEAN|ANY|\w*INT\w*)$/.test(type)) candidates.group.push(index);
    }
    return candidates;
  }

  #likelyChoice() {
    const { time, value, group } = this.candidates;
    const column = (index) => this.#columns[index];
    const key =
      group.find((index) => !value.includes(index)) ??
      group.find((index) => value.length > 1 && KEY_NAME.test(column(index).name));
    const measures = value.filter((index) => index !== key);
    const measure =
      measures.find((index) => /^(FLOAT|DECIMAL)/.test(column(index).type)) ?? measures.at(-1);
    return {
      time: time.find((index) => WINDOW_END.test(column(index).name)) ?? time[0],
      value: key === undefined && measures.length > 1 ? NO_COLUMN : measure,
      group: key ?? NO_COLUMN,
    };
  }
}

/** A time with no zone is in UTC, and so is a date alone. */
function parseTime(text) {
  if (text === null || !/^\d{4}-/.test(text)) return Number.NaN;
  const iso = text.replace(" ", "T");
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}
