package io.sluice.core.pattern;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A list of attempts whose rows are numbered from 0, which many partitions have in common. What
 * becomes of it depends on a partition only through the answers to some questions.
 */
final class Shape {
  /** The event that a row comes. Any other is the number of rows whose time is up. */
  static final int NEW_ROW = 0;

  /** What is known of an event: a tree of questions, which grows as their answers are met. */
  static final class Decision {
    /** Absent where the outcome is known. */
    final @Nullable Question question;

    final @Nullable Outcome outcome;
    @Nullable Decision yes;
    @Nullable Decision no;

    Decision(@Nullable Question question, @Nullable Outcome outcome) {
      this.question = question;
      this.outcome = outcome;
    }
  }

  /** The matches to give, and the shape that is left. */
  record Outcome(List<MatchWriter.Match> matches, Shape next) {}

  final int number;
  final List<Attempt> attempts;
  final int rows;
  final long waitingEnd;

  /** By event. */
  final @Nullable Decision[] decisions;

  Shape(int number, List<Attempt> attempts, int rows) {
    this.number = number;
    this.attempts = attempts;
    this.rows = rows;
    waitingEnd = Attempt.earliestEnd(attempts);
    decisions = new Decision[rows + 1];
  }

  /** Adds what a step has shown, and returns how many decisions are new. */
  int learn(int event, List<Trace.Answer> answers, Outcome outcome) {
    Decision parent = null;
    Decision decision = decisions[event];
    int added = 0;
    for (int depth = 0; depth <= answers.size(); depth++) {
      if (decision == null) {
        decision =
            depth < answers.size()
                ? new Decision(answers.get(depth).question(), null)
                : new Decision(null, outcome);
        added++;
        if (parent == null) {
          decisions[event] = decision;
        } else if (answers.get(depth - 1).yes()) {
          parent.yes = decision;
        } else {
          parent.no = decision;
        }
      }
      parent = decision;
      decision = depth < answers.size() && answers.get(depth).yes() ? parent.yes : parent.no;
    }
    return added;
  }
}
