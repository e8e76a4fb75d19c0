package io.sluice.engine.problem;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.sluice.connectors.intake.Problem;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** The newest problems of each kind, so that a flood of one kind does not hide the others. */
public final class LatestProblems {
  private static final int PER_KIND = 50;

  private final Deque<LoggedProblem> problems = new ArrayDeque<>();
  private final Multiset<Problem.Kind> counts = EnumMultiset.create(Problem.Kind.class);

  public synchronized void add(LoggedProblem problem) {
    problems.addFirst(problem);
    if (counts.count(problem.kind()) < PER_KIND) {
      counts.add(problem.kind());
      return;
    }
    for (Iterator<LoggedProblem> oldest = problems.descendingIterator(); ; ) {
      if (oldest.next().kind() == problem.kind()) {
        oldest.remove();
        return;
      }
    }
  }

  public synchronized List<LoggedProblem> newestFirst() {
    return List.copyOf(problems);
  }
}
