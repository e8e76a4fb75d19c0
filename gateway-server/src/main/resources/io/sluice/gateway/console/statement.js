import { call, closeConnection, sleep, Unreachable } from "./gateway.js";

const RETRY_MILLIS = 1000;

/** One statement on a connection of its own. Closing it frees its query, and ends any wait. */
export class Statement {
  #closing = new AbortController();
  #address;

  get closed() {
    return this.#closing.signal.aborted;
  }

  /** Gives either a count or the columns of a result. */
  async execute(sql) {
    this.#address = await call("open", {}, this.#closing.signal);
    let reply;
    do {
      reply = await this.#insist("execute", { sql });
    } while (reply.pending);
    return reply;
  }

  fetch(offset, warningOffset, onUnreachable) {
    return this.#insist("fetch", { offset, warningOffset }, onUnreachable);
  }

  async close() {
    if (this.closed) return;
    this.#closing.abort();
    if (this.#address) await closeConnection(this.#address.connection);
  }

  /** The gateway runs a statement once and keeps its unread rows, however often it is asked. */
  async #insist(name, values, onUnreachable) {
    for (;;) {
      try {
        return await call(name, { ...this.#address, ...values }, this.#closing.signal);
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
        onUnreachable?.();
        await sleep(RETRY_MILLIS);
      }
    }
  }
}
