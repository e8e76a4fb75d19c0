import { cell, header } from "./cells.js";
import { byId, element, KeyedList } from "./dom.js";
import { whole } from "./format.js";

/** In pixels, as result.css has it. */
const ROW_HEIGHT = 26;
const SPARE_ROWS = 4;
const SLACK = 2;

/**
 * Only the rows in sight are in the document. A continuous result is followed at its end, and holds
 * still while the user has scrolled back.
 */
export class RowTable {
  #scroller = byId("rows-scroll");
  #head = byId("rows-head");
  #body = new KeyedList(
    byId("rows-body"),
    (row) => row,
    (row) => this.#create(row),
  );
  #onMove;
  #result = null;
  #held = null;
  #endTop = 0;

  constructor(onMove) {
    this.#onMove = onMove;
    this.#scroller.addEventListener("scroll", () => this.#scrolled());
    new ResizeObserver(onMove).observe(this.#scroller);
  }

  get isHeld() {
    return this.#held !== null && (this.#result.running || this.unseen > 0);
  }

  get unseen() {
    return this.#result.total - this.#held.at(-1).number;
  }

  reset(result) {
    this.#result = result;
    this.#held = null;
    this.#endTop = 0;
    this.#scroller.scrollTo(0, 0);
    this.#head.replaceChildren(
      element("th", { scope: "col", className: "place", ariaLabel: "Row" }, "#"),
      ...result.columns.map(header),
    );
    byId("rows").hidden = false;
  }

  follow() {
    this.#held = null;
    this.#onMove();
  }

  draw() {
    const rows = this.#held ?? this.#result.rows;
    const follows = this.#result.continuous && !this.#held;
    const room = Math.ceil(this.#scroller.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const top = follows
      ? rows.length
      : Math.floor(this.#scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS;
    const from = Math.max(0, Math.min(top, rows.length - room));
    const to = Math.min(rows.length, from + room);
    byId("rows").ariaRowCount = this.#result.total + 1;
    byId("rows-above").style.height = `${from * ROW_HEIGHT}px`;
    byId("rows-below").style.height = `${(rows.length - to) * ROW_HEIGHT}px`;
    this.#body.show(rows.slice(from, to));
    this.#keepWidths();
    if (follows) {
      this.#scroller.scrollTop = this.#scroller.scrollHeight;
      this.#endTop = this.#scroller.scrollTop;
    }
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    if (scrollHeight - scrollTop - clientHeight <= SLACK) {
      if (!this.#held && this.#result?.continuous) return;
      this.#held = null;
    } else if (this.#result?.continuous && scrollTop < this.#endTop - SLACK) {
      this.#held ??= this.#result.rows;
    }
    this.#onMove();
  }

  /** Columns only widen, or they would shake as rows pass. */
  #keepWidths() {
    const labels = [...this.#head.querySelectorAll("div")];
    const widths = labels.map((label) => label.getBoundingClientRect().width);
    for (const [index, label] of labels.entries())
      label.style.minWidth = `${Math.ceil(widths[index])}px`;
  }

  #create({ number, cells, leaves }) {
    const { columns, hasOperation } = this.#result;
    const className = leaves ? "leaves" : hasOperation ? "enters" : "";
    return element(
      "tr",
      { className, ariaRowIndex: number + 1 },
      element("th", { scope: "row", className: "place" }, whole(number)),
      ...cells.map((text, index) => cell(text, columns[index], columns.length)),
    );
  }
}
