package io.sluice.core.pattern;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Moves all the attempts of a partition over its next row, in order of preference. Of two that must
 * fare alike from there on, only the preferred one is kept, so the work does not grow with the
 * number of ways in which rows can be matched.
 */
final class Stepper {
  private static final int STEPS_BETWEEN_CHECKS = 1 << 16;

  private final PatternSpec spec;
  private final OperatorContext context;
  private final Automaton automaton;
  private final Conditions conditions;
  private final Tracker tracker;
  private final Trace trace;
  private final boolean matchesOverlap;
  private final long limit;

  /** Rivals are attempts of which at most one can be given. They stand next to each other. */
  private long rivals;

  /** For each state, the last rivals that reached it, and the first summary that they had there. */
  private final long[] reachedBy;

  private final Tracker.Summary[] reachedWith;
  private @Nullable Set<Outlook> outlooks;

  private List<Attempt> next = new ArrayList<>();
  private long partialMatches;
  private int steps;

  /** All that decides how one of some rivals goes on. */
  private record Outlook(long rivals, int state, LongBuffer marks) {}

  Stepper(Workspace workspace, Conditions conditions) {
    this.conditions = conditions;
    spec = workspace.spec;
    context = workspace.context;
    automaton = spec.automaton();
    tracker = conditions.tracker;
    trace = workspace.trace;
    matchesOverlap = spec.skip().target() != Skip.Target.PAST_LAST_ROW;
    limit = context.maxPartialMatches();
    reachedBy = new long[automaton.accepts.length];
    reachedWith = new Tracker.Summary[reachedBy.length];
  }

  /** Whether {@link #mayStartAt} is true of every row. */
  boolean mayStartAnywhere() {
    return automaton.accepts[Automaton.START]
        || Arrays.stream(automaton.successors[Automaton.START])
            .anyMatch(state -> !conditions.readsOnlyRow(automaton.variables[state]));
  }

  /** False if the row would leave a partition that has no attempts as it is. */
  boolean mayStartAt(int batchRow) {
    for (int state : automaton.successors[Automaton.START]) {
      if (!conditions.rulesOut(automaton.variables[state], batchRow)) {
        return true;
      }
    }
    return automaton.accepts[Automaton.START];
  }

  /** Returns the attempts that follow from the given ones, whose list it keeps for itself. */
  List<Attempt> step(List<Attempt> attempts, Partition partition, long row, int batchRow) {
    attempts.add(new Attempt(Automaton.START, row, row, null, tracker.empty));
    partialMatches = 0;
    outlooks = null;
    long beatenUpTo = -1;
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      if (i == 0 || !areRivals(partition, attempts.get(i - 1).start(), attempt.start())) {
        rivals++;
      }
      if (attempt.start() > beatenUpTo) {
        if (attempt.isComplete()) {
          next.add(attempt);
        } else if (extend(attempt, partition, row, batchRow)) {
          // Any match that could still take this one's place ends no earlier.
          beatenUpTo = matchesOverlap ? attempt.start() : row;
        }
      }
      tracker.release(attempt.summary());
    }
    List<Attempt> moved = next;
    attempts.clear();
    next = attempts;
    return moved;
  }

  /** Under WITHIN, an attempt that starts later has time left when the earlier has none. */
  private boolean areRivals(Partition partition, long start, long laterStart) {
    if (spec.showsTimeouts()) {
      return start == laterStart;
    }
    if (start == laterStart || matchesOverlap || spec.within() == PatternSpec.ANY_LENGTH) {
      return start == laterStart || !matchesOverlap;
    }
    boolean together = expireTogether(partition, start, laterStart);
    if (trace.isOn()) {
      trace.asked(new Question.ExpireTogether(start, laterStart), together);
    }
    return together;
  }

  boolean expireTogether(Partition partition, long start, long laterStart) {
    return spec.expiry(partition.time(start)) == spec.expiry(partition.time(laterStart));
  }

  /** Returns whether this has completed a match, which beats all that is less preferred. */
  private boolean extend(Attempt attempt, Partition partition, long row, int batchRow) {
    for (int state : automaton.successors[attempt.state()]) {
      if (++steps % STEPS_BETWEEN_CHECKS == 0) {
        context.checkAlive();
      }
      int variable = automaton.variables[state];
      Tracker.Summary summary =
          conditions.take(attempt.summary(), variable, partition, row, batchRow);
      if (summary == null) {
        continue;
      }
      Labels labels = Labels.append(attempt.labels(), variable, automaton.excluded[state]);
      if (automaton.successors[state].length > 0 && isNew(state, summary)) {
        checkLimit();
        next.add(new Attempt(state, attempt.start(), row, labels, summary));
      } else {
        tracker.release(summary);
      }
      if (automaton.accepts[state]) {
        next.add(new Attempt(Attempt.COMPLETE, attempt.start(), row, labels, tracker.empty));
        return true;
      }
    }
    if (attempt.state() == Automaton.START && automaton.accepts[Automaton.START]) {
      next.add(new Attempt(Attempt.COMPLETE, row, row, null, tracker.empty));
    }
    return false;
  }

  private boolean isNew(int state, Tracker.Summary summary) {
    if (reachedBy[state] != rivals || tracker.hasAggregates()) {
      reachedBy[state] = rivals;
      reachedWith[state] = summary;
      return true;
    }
    if (Arrays.equals(reachedWith[state].marks, summary.marks)) {
      return false;
    }
    if (outlooks == null) {
      outlooks = new HashSet<>();
    }
    return outlooks.add(new Outlook(rivals, state, LongBuffer.wrap(summary.marks)));
  }

  private void checkLimit() {
    if (++partialMatches > limit) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "MATCH_RECOGNIZE has more than "
              + limit
              + " partial matches for one key; bound the pattern with WITHIN or narrower"
              + " conditions, or raise --max-partial-matches");
    }
  }
}
