import { byId, element, span } from "./dom.js";
import { tokens } from "./sql-text.js";

const DRAFT = "sluice.sql";

/** Longer texts are neither coloured nor kept over a reload, so that typing stays quick. */
const SHORT_TEXT = 30_000;

/** A plain textarea, with see-through letters, over a coloured copy of its text. */
export class Editor {
  #input = byId("sql");
  #paint = byId("sql-paint");

  constructor({ onRun, onSelect }) {
    this.#input.value = sessionStorage.getItem(DRAFT) ?? "";
    this.#input.addEventListener("input", () => {
      sessionStorage.setItem(DRAFT, this.text.length <= SHORT_TEXT ? this.text : "");
      this.markError(null);
      onSelect();
    });
    document.addEventListener("selectionchange", onSelect);
    document.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
        event.preventDefault();
        onRun();
      }
    });
    this.markError(null);
  }

  get text() {
    return this.#input.value;
  }

  get hasSelection() {
    return this.#input.selectionEnd > this.#input.selectionStart;
  }

  /** The part to run: what is selected, or else all. */
  get range() {
    const { selectionStart, selectionEnd } = this.#input;
    return this.hasSelection ? [selectionStart, selectionEnd] : [0, this.text.length];
  }

  /** Adds statements after those that are there, and makes them the part to run. */
  add(sql) {
    const old = this.text.trimEnd();
    const last = [...tokens(old)].findLast(({ kind }) => kind !== "space" && kind !== "comment");
    const end = last && last.text !== ";" ? last.start + last.text.length : null;
    const ended = end === null ? old : `${old.slice(0, end)};${old.slice(end)}`;
    const before = ended && `${ended}\n\n`;
    const isThere = old.endsWith(sql);
    this.#input.value = isThere ? old : before + sql;
    const start = this.text.length - sql.length;
    this.#input.setSelectionRange(start || this.text.length, this.text.length);
    this.#input.dispatchEvent(new Event("input"));
    this.#input.focus({ preventScroll: true });
    this.#paint.lastChild.scrollIntoView({ block: "nearest" });
  }

  forget() {
    this.#input.value = "";
    sessionStorage.removeItem(DRAFT);
  }

  /** Marks the word at an offset; null takes the mark away. A selection stays, to be run again. */
  markError(offset) {
    this.#input.ariaInvalid = offset !== null;
    this.#draw(this.#pieces(offset));
    if (offset === null) return;
    if (!this.hasSelection) this.#input.setSelectionRange(offset, offset);
    this.#input.focus({ preventScroll: true });
    this.#paint.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }

  #pieces(errorOffset) {
    const text = this.text;
    const isShort = text.length <= SHORT_TEXT;
    const pieces = isShort || errorOffset !== null ? [...tokens(text)] : [];
    const error =
      errorOffset === null
        ? null
        : pieces.findLast(({ kind, start }) => start <= errorOffset && kind !== "space");
    if (error) error.kind = "error";
    if (isShort) return pieces;
    if (!error) return [{ text }];
    return [
      { text: text.slice(0, error.start) },
      error,
      { text: text.slice(error.start + error.text.length) },
    ];
  }

  #draw(pieces) {
    const lines = new DocumentFragment();
    let line = lines.appendChild(element("div"));
    for (const { kind, text } of pieces) {
      for (const [index, part] of text.split("\n").entries()) {
        if (index > 0) line = lines.appendChild(element("div"));
        if (kind === "error") {
          line.append(element("mark", {}, part));
          line.className = "faulty";
        } else {
          line.append(kind ? span(`sql-${kind}`, part) : part);
        }
      }
    }
    this.#paint.replaceChildren(lines);
  }
}
