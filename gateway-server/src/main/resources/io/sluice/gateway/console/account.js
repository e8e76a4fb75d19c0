import { byId, setBadge, setText, showText } from "./dom.js";
import { forgetLogin, gatewayEvents, logIn, Unreachable } from "./gateway.js";

const MAY = {
  reader: "May query, and cancel their own queries",
  writer: "May query and insert, and cancel their own queries",
  admin: "May run any statement",
};

/** Says whether the gateway answers and who is logged in, and ends the visit. */
export class Account {
  #onLeave;
  #hasLeft = false;

  /** onLeave(isChoice) stops all that talks to the gateway. */
  constructor(onLeave) {
    this.#onLeave = onLeave;
    byId("host").textContent = location.host;
    byId("log-out").onclick = () => this.#logOut();
    byId("log-in").onclick = logIn;
    gatewayEvents.addEventListener("loginrefused", () =>
      this.#leave(
        false,
        "Log in again",
        "The gateway no longer takes your login. Your password may have changed, or you logged out in another tab.",
      ),
    );
  }

  connected({ caller, hasUsers }) {
    if (this.#hasLeft) return;
    setBadge(byId("connection"), "Connected", "good");
    showText(byId("banner"), null);
    document.body.classList.remove("stale");
    setText(byId("user"), hasUsers ? `${caller.name} · ${caller.role}` : "");
    byId("user").title = MAY[caller.role];
    byId("log-out").hidden = !hasUsers;
  }

  lost(error) {
    if (this.#hasLeft) return;
    setBadge(byId("connection"), "Disconnected", "bad");
    const reason = error instanceof Unreachable ? "The gateway cannot be reached" : error.message;
    showText(
      byId("banner"),
      `${reason}. The page keeps trying, and until then shows what it last knew.`,
    );
    document.body.classList.add("stale");
  }

  async #logOut() {
    await this.#leave(true, "Logging out", "");
    try {
      await forgetLogin();
      this.#say(
        "You have logged out",
        "The page's query is stopped, and the browser has forgotten your password.",
      );
    } catch {
      this.#say(
        "You are not logged out",
        "The gateway cannot be reached, so the browser still knows your password. Close the browser to make it forget.",
      );
    }
  }

  async #leave(isChoice, title, reason) {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    const left = this.#onLeave(isChoice);
    for (const id of ["workspace", "connection", "user", "log-out", "banner"])
      byId(id).hidden = true;
    byId("logged-out").hidden = false;
    this.#say(title, reason);
    await left;
  }

  #say(title, reason) {
    setText(byId("logged-out-title"), title);
    setText(byId("logged-out-reason"), reason);
    byId("log-in").focus();
  }
}
