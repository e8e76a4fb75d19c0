package io.sluice.flink.task;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.support.Backoff;
import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.connectors.table.lookup.Matches;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.core.time.WallClock;
import io.sluice.flink.exchange.Parcel;
import io.sluice.flink.exchange.ShardKeys;
import io.sluice.flink.report.FailurePolicy;
import io.sluice.flink.report.Reporter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.jspecify.annotations.Nullable;

/** What the operators of one task may ask of it, and its dealings with the outside. */
final class Host implements OperatorContext {

  /** A checkpoint holds the state once more, as bytes. */
  static final long MAX_STATE_BYTES = Runtime.getRuntime().maxMemory() / 3;

  /** A call of the outside. */
  @FunctionalInterface
  interface Call<T> {
    T make() throws InterruptedException;
  }

  final Reporter reporter;
  final Connectors connectors;

  private final Job job;
  private final TaskComputation computation;
  private final Output<StreamRecord<Tuple2<Integer, byte[]>>> output;
  private final boolean sendsErrors;
  private final List<Lookup> lookups = new ArrayList<>();
  private LongSupplier stateBytes = () -> 0;

  /** With {@code sendsErrors}, what is lost goes to the sink too. */
  Host(
      Job job,
      boolean sendsErrors,
      StreamTask<?, ?> task,
      RuntimeContext context,
      Output<StreamRecord<Tuple2<Integer, byte[]>>> output) {
    this.job = job;
    this.computation = new TaskComputation(task);
    this.output = output;
    this.sendsErrors = sendsErrors;
    this.reporter = new Reporter(context);
    this.connectors = job.limits().connectors(context.getUserCodeClassLoader());
    JobDrivers.releaseWithJob(context);
  }

  void measure(LongSupplier state) {
    stateBytes = state;
  }

  void lost(Problem problem) {
    reporter.lost(problem);
    if (sendsErrors && problem.kind() != Problem.Kind.LATE) {
      output.collect(Parcel.ERRORS, Parcel.ofError(problem.toWarning()).toRecord(ShardKeys.of(0)));
    }
  }

  /** Does a piece of work in the task's thread. */
  void work(FailurePolicy.Work piece) throws Exception {
    FailurePolicy.guard(() -> computation.run(piece));
  }

  /** Called after each piece of work. */
  void settle() {
    checkAlive();
    reporter.publish();
  }

  /** Makes a call until it succeeds. The task waits, and so holds back those before it. */
  <T> T patiently(String waitsFor, Call<T> call) {
    try {
      Backoff backoff = new Backoff();
      while (true) {
        try {
          T result = call.make();
          reporter.trouble = null;
          return result;
        } catch (SluiceException e) {
          if (!FailurePolicy.mayPass(e)) {
            throw e;
          }
          reporter.trouble = "It waits for " + waitsFor + " and will reconnect: " + e.getMessage();
          reporter.publish();
          Thread.sleep(backoff.nextMillis());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancelTaskException(e);
    }
  }

  void close() {
    lookups.forEach(Lookup::close);
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    report(Problem.Kind.ROW_ERROR, reason, row);
  }

  @Override
  public void late(String reason, Supplier<String> row) {
    report(Problem.Kind.LATE, reason, row);
  }

  private void report(Problem.Kind kind, String reason, Supplier<String> row) {
    String onlyStream = job.inputs().size() == 1 ? job.inputs().keySet().iterator().next() : null;
    lost(new Problem(kind, onlyStream, () -> reason, () -> row.get()));
  }

  @Override
  public long currentTime() {
    return WallClock.SYSTEM.millis();
  }

  @Override
  public void checkAlive() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancelTaskException();
    }
    reporter.stateBytes = stateBytes.getAsLong();
    if (reporter.stateBytes > MAX_STATE_BYTES) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The state of one task has outgrown a third of its task manager's heap ("
              + Units.SIZE.format(MAX_STATE_BYTES)
              + "); raise PARALLELISM or the task managers' memory");
    }
  }

  @Override
  public long maxWindowsPerEvent() {
    return job.limits().maxWindowsPerEvent();
  }

  @Override
  public long maxPartialMatches() {
    return job.limits().maxPartialMatches();
  }

  @Override
  public LookupTable lookupTable(String name, List<Integer> keyColumns) {
    Lookup lookup =
        connectors
            .table(requireNonNull(job.tables().get(name)))
            .open(
                keyColumns, warning -> reporter.warning = "In the table " + name + ": " + warning);
    lookups.add(lookup);
    return new LookupTable() {
      @Override
      public @Nullable Answer probe(List<@Nullable Object> key) {
        Matches cached = lookup.probe(key);
        return cached == null ? null : cached.answer();
      }

      @Override
      public void fetch(List<List<@Nullable Object>> keys, Consumer<List<Answer>> then) {
        then.accept(
            patiently("the table " + name, () -> lookup.fetch(keys)).stream()
                .map(Matches::answer)
                .toList());
      }
    };
  }
}
