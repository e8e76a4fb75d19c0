const MAX_SPANS = 400;

/** Lets the lowest and the highest value of one millisecond both be drawn. */
const INSTANT = 0.25;

/**
 * A line of any length in bounded room. Time is cut into spans, which double when there are too many,
 * and each keeps its lowest and its highest point, so that no peak is lost.
 */
export class Series {
  spanMillis = 1;
  isThinned = false;
  latest = { x: -Infinity, y: null };
  #spans = new Map();

  constructor(label) {
    this.label = label;
  }

  add(x, y) {
    const point = { x, y };
    if (x >= this.latest.x) this.latest = point;
    this.#put(point);
    while (this.#spans.size > MAX_SPANS) {
      const points = this.#points();
      this.spanMillis *= 2;
      this.#spans = new Map();
      for (const each of points) this.#put(each);
    }
  }

  /** The times, rising, and their values. */
  arrays() {
    const points = this.#points().sort((one, other) => one.x - other.x);
    return [
      points.map(({ x }, index) => (points[index - 1]?.x === x ? x + INSTANT : x)),
      points.map(({ y }) => y),
    ];
  }

  #put(point) {
    const key = Math.floor(point.x / this.spanMillis);
    const span = this.#spans.get(key);
    if (!span) {
      this.#spans.set(key, { low: point, high: point });
      return;
    }
    this.isThinned = true;
    if (point.y < span.low.y) span.low = point;
    else if (point.y >= span.high.y) span.high = point;
  }

  #points() {
    return [...this.#spans.values()].flatMap(({ low, high }) =>
      low === high ? [low] : [low, high],
    );
  }
}
