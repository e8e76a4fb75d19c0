import { call, closeConnection, sleep, Unreachable } from "./gateway.js";

const RETRY_MILLIS = 1000;

/** A connection, which is closed once its statements and its transaction have all released it. */
class Connection {
  #users = 1;

  constructor(id) {
    this.id = id;
  }

  share() {
    this.#users++;
    return this;
  }

  /** Also closes the statement, if one is given. */
  async release(statement) {
    if (--this.#users === 0) await closeConnection(this.id);
    else if (statement !== undefined)
      await call("closeStatement", { connection: this.id, statement }).catch(() => {});
  }
}

/**
 * One statement, on the connection of an open transaction or else on one of its own. Closing it
 * frees its query, and ends any wait.
 */
export class Statement {
  #closing = new AbortController();
  #connection;
  #address;

  constructor(transaction) {
    this.#connection = transaction?.share();
  }

  /** Keeps its connection open for further statements, until the caller releases that. */
  keepConnection() {
    return this.#connection.share();
  }

  get closed() {
    return this.#closing.signal.aborted;
  }

  /** Gives either a count or the columns of a result. */
  async execute(sql) {
    this.#address = this.#connection
      ? await call("addStatement", { connection: this.#connection.id }, this.#closing.signal)
      : await call("open", {}, this.#closing.signal);
    this.#connection ??= new Connection(this.#address.connection);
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
    await this.#connection?.release(this.#address?.statement);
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
