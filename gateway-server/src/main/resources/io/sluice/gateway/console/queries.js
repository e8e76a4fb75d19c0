import { opener } from "./cells.js";
import { byId, element, KeyedList, setText, showText, span } from "./dom.js";
import { dateTime, duration, rate, size, whole } from "./format.js";
import { describeFailure } from "./messages.js";
import { Statement } from "./statement.js";

const RATE_MILLIS = 5000;
const LEAST_RATE_MILLIS = 900;
const LAST_DATETIME = Date.UTC(9999, 11, 31);
const NONE = "–";

const keyOf = ({ id, started, sql }) => JSON.stringify([id, started, sql]);

/** The table of running queries. */
export class Queries {
  #list = new KeyedList(byId("queries-body"), keyOf, (query) => this.#create(query));
  #onCancelled;
  /** The counts of the last few seconds, oldest first. */
  #samples = [];

  constructor(onCancelled) {
    this.#onCancelled = onCancelled;
  }

  show({ now, queries, queryCount }) {
    this.#samples = this.#samples.filter(
      (sample) => sample.now < now && now - sample.now <= RATE_MILLIS,
    );
    for (const [index, row] of this.#list.show(queries).entries())
      this.#fill(row, queries[index], now);
    this.#samples.push({
      now,
      counts: new Map(queries.map((query) => [keyOf(query), query.counts])),
    });
    byId("queries").hidden = queries.length === 0;
    byId("queries-empty").hidden = queries.length > 0;
    setText(
      byId("queries-count"),
      queryCount > queries.length
        ? `${queries.length} of ${whole(queryCount)}; sys.queries has all`
        : "",
    );
  }

  #fill(row, query, now) {
    const { counts, kind, state, user, started, problem } = query;
    const key = keyOf(query);
    const earlier = this.#samples.find(
      (sample) => sample.counts.has(key) && now - sample.now >= LEAST_RATE_MILLIS,
    );
    const perSecond = (name) =>
      earlier
        ? rate(
            (Math.max(0, counts[name] - earlier.counts.get(key)[name]) * 1000) /
              (now - earlier.now),
          )
        : NONE;
    const figures = [
      perSecond("rowsIn"),
      perSecond("rowsOut"),
      lag(query.cti, now),
      size(counts.stateBytes),
    ];
    for (const [index, cell] of row.querySelectorAll(".number").entries())
      setText(cell, figures[index]);
    const about = row.querySelector(".about");
    setText(about, [kind, state, user].filter(Boolean).join(" · "));
    about.title = `Since ${dateTime(started)} UTC: ${whole(counts.rowsIn)} in, ${whole(counts.rowsOut)} out, ${whole(counts.late)} late, ${whole(counts.rejected)} rejected`;
    showText(row.querySelector(".problem"), problem);
  }

  /** A view or a standing query has no client, and is stopped with DROP or PAUSE. */
  #create({ id, sql, user }) {
    const cancel = element(
      "button",
      { type: "button", ariaLabel: `Cancel query ${id}`, onclick: () => this.#cancel(id) },
      "Cancel",
    );
    return element(
      "tr",
      {},
      element("th", { scope: "row", title: id }, id),
      element(
        "td",
        { className: "text" },
        opener(sql, `Query ${id}`, sql),
        span("about muted", ""),
        span("problem warn", ""),
      ),
      ...Array.from({ length: 4 }, () => element("td", { className: "number" })),
      element("td", {}, user === null ? null : cancel),
    );
  }

  async #cancel(id) {
    const statement = new Statement();
    const banner = byId("queries-error");
    showText(banner, null);
    try {
      await statement.execute(`CANCEL QUERY '${id.replaceAll("'", "''")}'`);
    } catch (error) {
      const dismiss = element(
        "button",
        { type: "button", className: "quiet", onclick: () => showText(banner, null) },
        "Dismiss",
      );
      showText(banner, describeFailure(error));
      banner.append(dismiss);
    }
    statement.close();
    this.#onCancelled();
  }
}

function lag(cti, now) {
  if (cti === null) return NONE;
  if (cti >= LAST_DATETIME) return "ended";
  return cti > now ? `${duration(cti - now)} ahead` : duration(now - cti);
}
