package io.sluice.core.pattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves partitions on as rows come and time passes. A step is worked out attempt by attempt only
 * the first time that a {@link Shape} meets its answers; from then on the answers lead to the
 * outcome. So a pattern becomes a deterministic automaton, as far as its input takes it.
 */
final class Search {
  final boolean mayStartAnywhere;

  private final Workspace workspace;
  private final Conditions conditions;
  private final Stepper stepper;
  private final MatchWriter writer;
  private final Shapes shapes;

  Search(Workspace workspace, OutputBuffer buffer) {
    this.workspace = workspace;
    conditions = new Conditions(workspace);
    stepper = new Stepper(workspace, conditions);
    writer = new MatchWriter(workspace, conditions.tracker, buffer);
    shapes = new Shapes(conditions.tracker);
    mayStartAnywhere = stepper.mayStartAnywhere();
  }

  /** Called before the rows of a batch are taken. */
  void prepare(Column[] input, int size) {
    conditions.prepare(input, size);
  }

  /** False if the row would leave a partition that has no attempts as it is. */
  boolean mayStartAt(int batchRow) {
    return stepper.mayStartAt(batchRow);
  }

  /** Takes the row that has just been added to the partition. */
  void take(Partition partition, long row, int batchRow) {
    workspace.forgetFaults();
    Shape.Decision decision = decision(partition, Shape.NEW_ROW);
    while (decision != null && decision.question != null) {
      decision = ask(decision.question, partition, row, batchRow) ? decision.yes : decision.no;
    }
    if (decision != null) {
      repeat(partition, decision);
    } else {
      conclude(partition, Shape.NEW_ROW, stepper.step(begin(partition), partition, row, batchRow));
    }
  }

  /** Ends the partial matches whose time is up, of which the earliest must be one. */
  void expire(Partition partition, long time) {
    workspace.forgetFaults();
    long first = partition.firstRow();
    int expired = 1;
    while (expired < partition.size()
        && workspace.spec.expiry(partition.time(first + expired)) <= time
        && partition.shape() != Partition.NO_SHAPE) {
      expired++;
    }
    Shape.Decision decision = decision(partition, expired);
    if (decision != null) {
      repeat(partition, decision);
      return;
    }
    List<Attempt> left = new ArrayList<>();
    List<Attempt> attempts = begin(partition);
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      if (attempt.isComplete() || workspace.spec.expiry(partition.time(attempt.start())) > time) {
        left.add(attempt);
      } else {
        conditions.tracker.release(attempt.summary());
        if (workspace.spec.showsTimeouts() && standsForItsStart(attempts, i)) {
          left.add(
              new Attempt(
                  Attempt.TIMED_OUT,
                  attempt.start(),
                  attempt.last(),
                  attempt.labels(),
                  conditions.tracker.empty));
        }
      }
    }
    conclude(partition, expired, left);
  }

  /** Whether it is the preferred attempt of its first row, and none of those is complete. */
  private static boolean standsForItsStart(List<Attempt> attempts, int index) {
    long start = attempts.get(index).start();
    return (index == 0 || attempts.get(index - 1).start() != start)
        && attempts.subList(index, attempts.size()).stream()
            .takeWhile(other -> other.start() == start)
            .noneMatch(Attempt::isComplete);
  }

  /** What the aggregates in the conditions hold; partitions measure the rest. */
  long bytes() {
    return conditions.tracker.bytes();
  }

  void write(Partition partition, StateWriter state) {
    partition.writeRows(state);
    Attempt.write(
        partition.shape() == Partition.NO_SHAPE
            ? partition.ownAttempts()
            : shapes.get(partition.shape()).attempts,
        conditions.tracker,
        state);
  }

  void read(Partition partition, StateReader state) {
    partition.readRows(state);
    assign(partition, Attempt.read(conditions.tracker, state));
  }

  private Shape.@Nullable Decision decision(Partition partition, int event) {
    int shape = partition.shape();
    return shape == Partition.NO_SHAPE ? null : shapes.get(shape).decisions[event];
  }

  private boolean ask(Question question, Partition partition, long row, int batchRow) {
    if (question instanceof Question.Meets meets) {
      return conditions.holds(meets.variable(), meets.summary(), partition, row, batchRow);
    }
    Question.ExpireTogether both = (Question.ExpireTogether) question;
    return stepper.expireTogether(partition, both.start(), both.laterStart());
  }

  private void repeat(Partition partition, Shape.Decision known) {
    Shape.Outcome outcome = requireNonNull(known.outcome);
    for (int i = 0; i < outcome.matches().size(); i++) {
      writer.give(partition, outcome.matches().get(i));
    }
    partition.become(outcome.next());
  }

  /** Starts to work a step out, on a list that may be changed. */
  private List<Attempt> begin(Partition partition) {
    if (partition.shape() == Partition.NO_SHAPE) {
      return partition.ownAttempts();
    }
    if (shapes.canLearn()) {
      workspace.trace.start();
    }
    return new ArrayList<>(shapes.get(partition.shape()).attempts);
  }

  private void conclude(Partition partition, int event, List<Attempt> attempts) {
    int before = partition.shape();
    writer.settle(attempts, partition);
    assign(partition, attempts);
    Trace trace = workspace.trace;
    if (trace.isOn()) {
      if (partition.shape() != Partition.NO_SHAPE) {
        shapes.learn(shapes.get(before), event, trace, shapes.get(partition.shape()));
      }
      trace.stop();
    }
  }

  private void assign(Partition partition, List<Attempt> attempts) {
    Shape shape = shapes.of(attempts, partition.firstRow() + partition.size());
    if (shape != null) {
      partition.become(shape);
    } else {
      partition.keep(attempts, Attempt.bytes(attempts));
    }
  }
}
