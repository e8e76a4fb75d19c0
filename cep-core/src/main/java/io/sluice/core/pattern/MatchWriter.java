package io.sluice.core.pattern;

import io.sluice.core.operator.OutputBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the matches that nothing can take the place of any more. */
final class MatchWriter {
  private final Workspace workspace;
  private final PatternSpec spec;
  private final OutputBuffer buffer;
  private final Tracker conditions;
  private final Tracker measures;
  private final boolean[] isFinal;

  /** Whether a match neither hides a later one nor changes its number, so that none must wait. */
  private final boolean independent;

  /**
   * A match, with all that does not depend on the values in its rows.
   *
   * @param whole what the measures can read of it; absent if they have aggregates
   * @param resume the row at which the next match may start
   * @param warning why that is not the row that the query names
   */
  record Match(
      long start,
      long last,
      List<Labels> runs,
      Tracker.@Nullable Summary whole,
      long resume,
      @Nullable String warning) {}

  MatchWriter(Workspace workspace, Tracker conditions, OutputBuffer buffer) {
    this.workspace = workspace;
    this.conditions = conditions;
    this.buffer = buffer;
    spec = workspace.spec;
    measures = new Tracker(spec.measures(), workspace);
    isFinal = new boolean[spec.measures().size()];
    for (int i = 0; i < isFinal.length; i++) {
      isFinal[i] = spec.measures().get(i).isFinal();
    }
    independent = spec.skip().target() == Skip.Target.NEXT_ROW && !spec.numbersMatches();
  }

  /** Gives those matches, and drops the attempts that they skip. */
  void settle(List<Attempt> attempts, Partition partition) {
    long resume = 0;
    int kept = 0;
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      if (attempt.start() < resume) {
        conditions.release(attempt.summary());
      } else if (attempt.state() == Attempt.TIMED_OUT) {
        // It skips nothing, so that the complete matches are the same with and without it.
        Match match = match(partition, attempt);
        workspace.trace.gave(match);
        give(partition, match);
      } else if (attempt.isComplete()
          && (kept == 0 || (independent && attempts.get(kept - 1).start() != attempt.start()))) {
        Match match = match(partition, attempt);
        workspace.trace.gave(match);
        give(partition, match);
        resume = match.resume;
      } else if (kept++ != i) {
        attempts.set(kept - 1, attempt);
      }
    }
    while (attempts.size() > kept) {
      attempts.remove(attempts.size() - 1);
    }
  }

  void give(Partition partition, Match match) {
    partition.countMatches(1);
    buffer.beginUpdate();
    if (match.whole != null) {
      write(partition, match, match.whole);
    } else {
      Tracker.Summary whole = measures.copy(measures.empty);
      if (replay(partition, match.start, match.runs, whole, null)) {
        write(partition, match, whole);
      }
      measures.release(whole);
    }
    if (match.warning != null) {
      workspace.report(partition, match.start, match.warning);
    }
  }

  private void write(Partition partition, Match match, Tracker.Summary whole) {
    List<Labels> runs = match.runs;
    if (spec.allRows() && !runs.isEmpty()) {
      Tracker.Summary running = measures.copy(measures.empty);
      replay(partition, match.start, runs, running, whole);
      measures.release(running);
    } else {
      int variable = runs.isEmpty() ? Workspace.NO_VARIABLE : runs.get(runs.size() - 1).variable;
      writeRow(partition, match.last, variable, whole, whole);
    }
  }

  /**
   * Adds the match's rows to {@code running}, and writes each once the {@code whole} is known.
   * Returns false after a row error.
   */
  private boolean replay(
      Partition partition,
      long start,
      List<Labels> runs,
      Tracker.Summary running,
      Tracker.@Nullable Summary whole) {
    long row = start;
    for (Labels run : runs) {
      for (long end = row + run.length; row < end; row++) {
        if (!measures.add(running, partition, row, run.variable)) {
          return false;
        }
        if (whole != null && !run.excluded) {
          writeRow(partition, row, run.variable, running, whole);
        }
      }
    }
    return true;
  }

  private void writeRow(
      Partition partition, long row, int variable, Tracker.Summary running, Tracker.Summary whole) {
    int next = buffer.nextRow();
    for (int i = 0; i < isFinal.length; i++) {
      Tracker.Summary seen = isFinal[i] ? whole : running;
      if (!measures.value(i, seen, partition, row, variable, buffer.columns(), i, next)) {
        return;
      }
    }
    buffer.commit(partition.time(row));
  }

  private Match match(Partition partition, Attempt complete) {
    long start = complete.start();
    List<Labels> runs = Arrays.asList(Labels.inOrder(complete.labels()));
    Tracker.Summary whole = null;
    if (!measures.hasAggregates()) {
      whole = measures.copy(measures.empty);
      replay(partition, start, runs, whole, null);
    }
    long target = skipTarget(complete, runs);
    String warning =
        target > start || !complete.isComplete()
            ? null
            : "AFTER MATCH %s names %s, so the search goes on at the next row"
                .formatted(
                    spec.skip().text(),
                    target == Attempt.NO_ROW
                        ? "no row of the match"
                        : "the first row of the match");
    return new Match(start, complete.last(), runs, whole, Math.max(target, start + 1), warning);
  }

  /** The row that the skip names, or {@link Attempt#NO_ROW}. */
  private long skipTarget(Attempt match, List<Labels> runs) {
    Skip skip = spec.skip();
    if (skip.target() == Skip.Target.PAST_LAST_ROW) {
      return match.last() + 1;
    }
    if (skip.target() == Skip.Target.NEXT_ROW || runs.isEmpty()) {
      return match.start() + 1;
    }
    long target = Attempt.NO_ROW;
    long row = match.start();
    for (Labels run : runs) {
      if (skip.variables().contains(run.variable)) {
        if (skip.target() == Skip.Target.LAST) {
          target = row + run.length - 1;
        } else if (target == Attempt.NO_ROW) {
          target = row;
        }
      }
      row += run.length;
    }
    return target;
  }
}
