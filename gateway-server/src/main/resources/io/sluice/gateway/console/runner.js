import { count } from "./format.js";
import { call } from "./gateway.js";
import { Result } from "./result.js";
import { labelOf, selectsLeavingRows } from "./sql-text.js";
import { Statement } from "./statement.js";

const CONNECTION_LOST = "08006";

/**
 * Runs the statements of a script in order, up to the first that fails. One continuous result stays
 * open, also while later scripts run, until another result takes its place. So does a transaction,
 * until it is ended.
 */
export class Runner {
  #listener;
  #script = null;
  #result = null;
  #transaction = null;

  /** The listener has say(tone, label, text), failed(label, error, statement), opened(result, isFirst) and changed(). */
  constructor(listener) {
    this.#listener = listener;
  }

  get busy() {
    return this.#script !== null;
  }

  get stoppable() {
    return this.busy || Boolean(this.#result?.running);
  }

  async run(text) {
    if (this.busy) return;
    const script = { stopping: new AbortController(), statement: null, results: 0 };
    this.#script = script;
    this.#listener.changed();
    try {
      const { statements } = await call("split", { script: text }, script.stopping.signal);
      if (statements.length === 0) this.#listener.say("plain", "", "There is no statement to run");
      await this.#runAll(script, statements);
    } catch (error) {
      if (!script.stopping.signal.aborted) this.#listener.failed("", error);
    } finally {
      if (this.#transaction)
        this.#listener.say("warn", "", "A transaction is open. End it with COMMIT or ROLLBACK");
      this.#script = null;
      this.#listener.changed();
    }
  }

  async stop() {
    this.#script?.stopping.abort();
    const closed = [this.#result?.stop(), this.#script?.statement?.close()];
    this.#listener.changed();
    await Promise.all(closed);
  }

  async #runAll(script, statements) {
    for (const [index, placed] of statements.entries()) {
      const left = statements.length - index - 1;
      if (!(await this.#runOne(script, placed)) || script.stopping.signal.aborted) {
        if (left > 0) this.#listener.say("warn", "", `Not run: ${count(left, "more statement")}`);
        return;
      }
    }
  }

  /** Whether the script may go on. */
  async #runOne(script, placed) {
    const label = labelOf(placed.sql);
    const statement = new Statement(this.#transaction);
    script.statement = statement;
    try {
      const reply = await statement.execute(placed.sql);
      if (reply.columns) {
        const allLeave = selectsLeavingRows(placed.sql);
        return await this.#read(
          new Result(statement, reply, label, allLeave),
          script.results++ === 0,
        );
      }
      if (reply.inTransaction) this.#transaction ??= statement.keepConnection();
      else this.#leaveTransaction();
      const verb = /^insert/i.test(label) ? "Inserted" : "Changed";
      const outcome = reply.count > 0 ? `${verb} ${count(reply.count, "row")}` : "Done";
      this.#listener.say("good", label, outcome);
      statement.close();
      return true;
    } catch (error) {
      if (statement.closed) {
        this.#listener.say(
          "warn",
          label,
          "Stopped before the gateway answered. A change that had begun may still be made",
        );
      } else {
        this.#listener.failed(label, error, placed);
      }
      const ended = error.inTransaction === false || error.sqlState === CONNECTION_LOST;
      if (this.#transaction && ended) {
        this.#leaveTransaction();
        this.#listener.say("warn", "", "The transaction is over. Statements commit by themselves");
      }
      statement.close();
      return false;
    }
  }

  #leaveTransaction() {
    this.#transaction?.release();
    this.#transaction = null;
  }

  async #read(result, isFirst) {
    this.#result?.stop();
    this.#result = result;
    this.#listener.opened(result, isFirst);
    const reading = result.read(this.#listener.changed).then(() => this.#sayHowItEnded(result));
    if (result.continuous) {
      this.#listener.say("good", result.label, "Started");
      return true;
    }
    await reading;
    return result.state !== "failed";
  }

  #sayHowItEnded(result) {
    const { state, label, rows, total, failure } = result;
    const why = result === this.#result ? "" : ", since a newer result takes its place";
    if (state === "stopped")
      this.#listener.say("plain", label, `Stopped after ${count(total, "row")}${why}`);
    if (state === "failed") this.#listener.failed(label, failure);
    if (state === "ended") this.#listener.say("good", label, `Gave ${count(total, "row")}`);
    if (state === "cut")
      this.#listener.say("warn", label, `Stopped after the first ${count(rows.length, "row")}`);
  }
}
