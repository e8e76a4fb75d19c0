import { byId } from "./dom.js";
import { beginning, size, whole } from "./format.js";

/** A browser takes seconds to lay out a text of some megabytes. */
const MAX_LENGTH = 100_000;

const dialog = byId("value");
const save = byId("value-save");

byId("value-close").onclick = () => dialog.close();

export function showValue(title, text) {
  const file = new Blob([text], { type: "text/plain;charset=utf-8" });
  const cut =
    text.length > MAX_LENGTH
      ? `, of which the first ${whole(MAX_LENGTH)} characters show here`
      : "";
  URL.revokeObjectURL(save.href);
  save.href = URL.createObjectURL(file);
  byId("value-title").textContent = title;
  byId("value-size").textContent = size(file.size) + cut;
  byId("value-text").textContent = beginning(text, MAX_LENGTH);
  dialog.showModal();
}
