import { byId, element, span } from "./dom.js";
import { beginning } from "./format.js";

const MAX_MESSAGES = 200;
const MAX_LENGTH = 5000;
const CONNECTION_LOST = "08006";

const log = byId("messages");

export function clearMessages() {
  log.replaceChildren();
}

/** The tone is "good", "warn", "bad" or "plain". The label names the statement. */
export function say(tone, label, text) {
  const name = label ? span("label", label) : null;
  log.append(
    element("p", { className: tone }, name, label ? " " : null, beginning(text, MAX_LENGTH)),
  );
  if (log.childElementCount > MAX_MESSAGES) log.firstChild.remove();
  const weightiest = log.querySelector(".bad") ?? log.lastChild;
  log.scrollTop += weightiest.getBoundingClientRect().top - log.getBoundingClientRect().top;
}

export function describeFailure({ message, sqlState }) {
  const text = sqlState ? `${message} (SQLState ${sqlState})` : message;
  return sqlState === CONNECTION_LOST
    ? `The gateway has lost this statement, so run it again. ${text}`
    : text;
}
