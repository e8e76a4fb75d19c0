package io.sluice.benchmarks.engine;

import java.util.Random;

/** A seeded query with an output clause, over the stream S0. An empty part is left out. */
record RandomOutput(
    String changes,
    String columns,
    String window,
    String where,
    String groups,
    String having,
    String mode,
    String rate,
    String order) {
  static RandomOutput of(Random random) {
    String columns =
        pick(
            random,
            "id, k",
            "distinct k",
            "sum(v)",
            "id, sum(v)",
            "k, count(*), sum(v)",
            "k, sum(v)");
    boolean aggregates = columns.contains("sum");
    boolean byKey = columns.startsWith("k") || (columns.startsWith("id") && random.nextBoolean());
    return new RandomOutput(
        pick(random, "", "", "irstream", "rstream"),
        columns,
        pick(
            random,
            "",
            "",
            "#length(4)",
            "#time(%d msec)".formatted(40 + 5 * random.nextInt(30)),
            "#time(103 msec)",
            "#unique(kind)",
            "#keepall",
            "#length_batch(3)"),
        pick(random, "", "", "where v > 0"),
        byKey ? "group by k" : "",
        aggregates ? pick(random, "", "", "having sum(v) % 3 > 0") : "",
        pick(random, "", "first", "last", "all", "snapshot"),
        random.nextInt(3) == 0
            ? (1 + random.nextInt(5)) + " events"
            : (30 + 5 * random.nextInt(30)) + " msec",
        columns.equals("sum(v)")
            ? ""
            : pick(
                random,
                "",
                "",
                "",
                "order by %s desc limit 2".formatted(columns.startsWith("id") ? "id" : "k")));
  }

  String text() {
    return "select %s %s from S0%s %s %s %s output %s every %s %s"
        .formatted(
            changes,
            columns.replaceFirst("(distinct )?", "$1 0 as t, "),
            window,
            where,
            groups,
            having,
            mode,
            rate,
            order)
        .replaceAll(" +", " ");
  }

  /** Whether Sluice takes it, and it has none of the differences that docs/esper.md lists. */
  boolean meansTheSame() {
    return !isRefused() && !differs();
  }

  /** The end of the input then gives the rows of an incomplete count, which Esper never does. */
  boolean holdsRowsForACount() {
    return rate.endsWith("events") && !mode.equals("first");
  }

  private boolean isRefused() {
    return (mode.equals("snapshot")
            && (changes.equals("rstream") || (window.isEmpty() && !ofGroups())))
        || (changes.equals("irstream") && !order.isEmpty() && (ofGroups() || eventsLeave()));
  }

  private boolean differs() {
    boolean keyed = !groups.isEmpty();
    boolean batches = window.contains("batch");
    boolean countsUpdates = rate.endsWith("events") && ofGroups() && eventsLeave();
    return (mode.equals("snapshot") && batches)
        // Esper fails to compile some of these.
        || (!changes.isEmpty() && !keyed && columns.equals("id, sum(v)") && !order.isEmpty())
        || (keyed && !ofGroups() && batches && !having.isEmpty())
        || (columns.startsWith("distinct") && !order.isEmpty())
        || (ofGroups() && !changes.isEmpty() && !having.isEmpty())
        || (keyed && !ofGroups() && eventsLeave() && (mode.equals("all") || mode.equals("first")))
        || (countsUpdates && (batches || !where.isEmpty() || (keyed && mode.equals("first"))));
  }

  private boolean ofGroups() {
    return columns.contains("sum") && !columns.startsWith("id");
  }

  private boolean eventsLeave() {
    return !window.isEmpty() && !window.equals("#keepall");
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
