import { element, span } from "./dom.js";
import { beginning } from "./format.js";
import { showValue } from "./value-dialog.js";

const CELL_LENGTH = 80;

/** Where columns are few, as in a plan, they share so many characters. */
const ROW_LENGTH = 400;

const MAX_TYPE_LENGTH = 24;

/** What would break a row's line, be unseen, or turn the text after it around. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const FIRST_CONTROL_PICTURE = 0x2400;

export function header({ name, type, number }) {
  const shownType = type === "DATETIME" ? "DATETIME, UTC" : beginning(type, MAX_TYPE_LENGTH);
  const label = element(
    "div",
    {},
    span("name", printable(name, CELL_LENGTH)),
    span("type", shownType),
  );
  return element(
    "th",
    { scope: "col", className: number ? "number" : "", title: `${name} ${type}` },
    label,
  );
}

/** A value that is not shown just as it is becomes a button, which opens all of it. */
export function cell(text, column, columnCount) {
  const made = element("td", { className: column.number ? "number" : "" });
  if (text === null) {
    made.append(span("absent", "NULL"));
  } else if (text === "") {
    made.append(span("absent", "empty"));
  } else {
    const shown = printable(text, Math.max(CELL_LENGTH, ROW_LENGTH / columnCount));
    made.append(shown === text ? text : opener(shown, column.name, text));
  }
  return made;
}

export function opener(shown, title, text) {
  const onclick = () => showValue(title, text);
  return element(
    "button",
    { type: "button", className: "more", title: "Show all of it", onclick },
    shown,
  );
}

function printable(text, length) {
  return beginning(text, length).replace(UNPRINTABLE, (character) =>
    character < " "
      ? String.fromCharCode(FIRST_CONTROL_PICTURE + character.charCodeAt(0))
      : "\ufffd",
  );
}
