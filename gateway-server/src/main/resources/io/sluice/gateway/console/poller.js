/** Repeats a task while the page is in sight, and never twice at once. */
export class Poller {
  #task;
  #millis;
  #timer = null;
  #isRunning = false;
  #isWanted = false;
  #isStopped = false;

  /** The task must not fail. */
  constructor(task, millis) {
    this.#task = task;
    this.#millis = millis;
    document.addEventListener("visibilitychange", () => document.hidden || this.now());
    this.now();
  }

  async now() {
    this.#isWanted = true;
    if (this.#isRunning || this.#isStopped) return;
    clearTimeout(this.#timer);
    this.#isRunning = true;
    while (this.#isWanted && !this.#isStopped) {
      this.#isWanted = false;
      await this.#task();
    }
    this.#isRunning = false;
    this.#timer = setTimeout(() => document.hidden || this.now(), this.#millis);
  }

  stop() {
    this.#isStopped = true;
  }
}
