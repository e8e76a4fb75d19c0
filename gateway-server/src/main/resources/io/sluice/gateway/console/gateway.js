// A page's own address may hold a login, which fetch refuses.
const BASE = location.origin + location.pathname;
const PATIENCE_MILLIS = 15_000;
const UNAUTHORIZED = 401;
const PASSING_REFUSALS = [408, 429, 502, 503, 504];

/** What the gateway has answered in place of doing as it was asked. */
export class Failure extends Error {
  constructor({ message, sqlState }, inTransaction) {
    super(message);
    this.sqlState = sqlState;
    this.inTransaction = inTransaction;
  }
}

/** The call may or may not have arrived, and can be sent again. */
export class Unreachable extends Error {
  constructor() {
    super("The gateway cannot be reached. Try again when it is back");
  }
}

/** Sends "loginrefused" when the browser's login is no longer taken. */
export const gatewayEvents = new EventTarget();

export const sleep = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

export async function call(name, values = {}, signal = new AbortController().signal) {
  let response;
  let text;
  try {
    response = await post(name, values, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MILLIS)]),
    });
    text = await response.text();
  } catch {
    signal.throwIfAborted();
    throw new Unreachable();
  }
  if (PASSING_REFUSALS.includes(response.status)) throw new Unreachable();
  if (response.status === UNAUTHORIZED) gatewayEvents.dispatchEvent(new Event("loginrefused"));
  if (!response.ok) throw new Failure({ message: text.trim() });
  const answer = JSON.parse(text);
  if (answer.failure) throw new Failure(answer.failure, answer.inTransaction);
  return answer;
}

/** Arrives even if the page is closing. If it is lost, the connection's lease runs out. */
export function closeConnection(connection) {
  return post("close", { connection }, { keepalive: true }).catch(() => {});
}

/** Puts the login of nobody in place of the one that the browser remembers. */
export function forgetLogin() {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("GET", new URL("console/log-out", BASE), true, "~", "~");
    request.timeout = PATIENCE_MILLIS;
    request.onloadend = () => (request.status === 200 ? resolve() : reject(new Unreachable()));
    request.send();
  });
}

export function logIn() {
  location.assign(BASE);
}

function post(name, values, options) {
  return fetch(new URL("console", BASE), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ call: name, ...values }),
    ...options,
  });
}
