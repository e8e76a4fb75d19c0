import { byId, setText } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLE } from "./example.js";
import { clearMessages, describeFailure, say } from "./messages.js";
import { ResultView } from "./result-view.js";
import { Runner } from "./runner.js";
import { placeError } from "./sql-text.js";

/** Joins the editor, its buttons and the result to the runner of scripts. */
export class Workbench {
  #editor = new Editor({ onRun: () => this.#run(), onSelect: () => this.#drawButtons() });
  #view = new ResultView();
  #runner = new Runner({
    say,
    failed: (label, error, statement) => this.#failed(label, error, statement),
    opened: (result, isFirst) => this.#view.add(result, isFirst),
    changed: () => {
      this.#drawButtons();
      this.#view.refresh();
    },
  });
  #onChange;
  /** The editor's text when the script was started, and where in it the script starts. */
  #source = null;

  /** onChange is called when the catalog or the running queries may have changed. */
  constructor(onChange) {
    this.#onChange = onChange;
    byId("run").onclick = () => this.#run();
    byId("stop").onclick = () => this.stop().then(onChange);
    byId("example").onclick = () => this.#editor.add(EXAMPLE);
  }

  addAndRun(sql) {
    this.#editor.add(sql);
    this.#run();
  }

  stop() {
    return this.#runner.stop();
  }

  forget() {
    this.#editor.forget();
  }

  async #run() {
    if (byId("workspace").hidden) return;
    if (this.#runner.busy) {
      say("plain", "", "A statement is still running. Wait for it, or press Stop");
      return;
    }
    const [start, end] = this.#editor.range;
    this.#source = { text: this.#editor.text, start };
    this.#editor.markError(null);
    clearMessages();
    await this.#runner.run(this.#source.text.slice(start, end));
    this.#onChange();
  }

  #failed(label, { message, sqlState }, statement) {
    const { text, start } = this.#source;
    const placed = statement ? placeError(message, text, start + statement.offset) : { message };
    say("bad", label, describeFailure({ message: placed.message, sqlState }));
    if (statement && text === this.#editor.text)
      this.#editor.markError(placed.offset ?? start + statement.offset);
  }

  #drawButtons() {
    setText(
      byId("run"),
      this.#runner.busy ? "Running…" : this.#editor.hasSelection ? "Run selection" : "Run",
    );
    byId("stop").disabled = !this.#runner.stoppable;
  }
}
