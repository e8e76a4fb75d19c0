package io.sluice.core.pattern;

import io.sluice.core.operator.OutputBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the matches that nothing can take the place of any more. */
final class MatchWriter {
  private final Workspace workspace;
  private final PatternSpec spec;
  private final OutputBuffer buffer;
  private final Tracker conditions;
  private final Tracker measures;

  /** Whether a match neither hides a later one nor changes its number, so that none must wait. */
  private final boolean independent;

  MatchWriter(Workspace workspace, Tracker conditions, OutputBuffer buffer) {
    this.workspace = workspace;
    this.conditions = conditions;
    this.buffer = buffer;
    spec = workspace.spec;
    measures = new Tracker(spec.measures(), workspace);
    independent = spec.skip().target() == Skip.Target.NEXT_ROW && !spec.numbersMatches();
  }

  /** Gives those matches, and drops the attempts that they skip. */
  void settle(Partition partition) {
    List<Attempt> attempts = partition.attempts;
    long resume = 0;
    int kept = 0;
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      if (attempt.start() < resume) {
        conditions.release(attempt.summary());
      } else if (attempt.isComplete()
          && (kept == 0 || (independent && attempts.get(kept - 1).start() != attempt.start()))) {
        Labels[] runs = Labels.inOrder(attempt.labels());
        give(partition, attempt, runs);
        resume = resumeAt(partition, attempt, runs);
      } else if (kept++ != i) {
        attempts.set(kept - 1, attempt);
      }
    }
    while (attempts.size() > kept) {
      attempts.remove(attempts.size() - 1);
    }
  }

  private void give(Partition partition, Attempt match, Labels[] runs) {
    partition.matchCount++;
    buffer.beginUpdate();
    Tracker.Summary whole = measures.copy(measures.empty);
    if (replay(partition, match.start(), runs, whole, null)) {
      if (spec.allRows() && runs.length > 0) {
        Tracker.Summary running = measures.copy(measures.empty);
        replay(partition, match.start(), runs, running, whole);
        measures.release(running);
      } else {
        int variable = runs.length == 0 ? Workspace.NO_VARIABLE : runs[runs.length - 1].variable;
        writeRow(partition, match.last(), variable, whole, whole);
      }
    }
    measures.release(whole);
  }

  /**
   * Adds the match's rows to {@code running}, and writes each once the {@code whole} is known.
   * Returns false after a row error.
   */
  private boolean replay(
      Partition partition,
      long start,
      Labels[] runs,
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
    buffer.nextRow();
    for (int i = 0; i < spec.measures().size(); i++) {
      Tracker.Summary seen = spec.measures().get(i).isFinal() ? whole : running;
      if (!measures.value(i, seen, partition, row, variable, buffer, i)) {
        return;
      }
    }
    buffer.commit(partition.time(row));
  }

  private long resumeAt(Partition partition, Attempt match, Labels[] runs) {
    Skip skip = spec.skip();
    if (skip.target() == Skip.Target.PAST_LAST_ROW) {
      return match.last() + 1;
    }
    if (skip.target() == Skip.Target.NEXT_ROW || runs.length == 0) {
      return match.start() + 1;
    }
    long target = -1;
    long row = match.start();
    for (Labels run : runs) {
      if (skip.variables().contains(run.variable)) {
        if (skip.target() == Skip.Target.LAST) {
          target = row + run.length - 1;
        } else if (target < 0) {
          target = row;
        }
      }
      row += run.length;
    }
    if (target > match.start()) {
      return target;
    }
    workspace.report(
        partition.slot(match.start()),
        "AFTER MATCH %s names %s, so the search goes on at the next row"
            .formatted(
                skip.text(), target < 0 ? "no row of the match" : "the first row of the match"));
    return match.start() + 1;
  }
}
