package io.sluice.core.lookup;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.join.Join;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TemporalJoinSpec}. Its snapshots have only the pinned partners. */
final class TemporalJoinOperator implements Operator, Receiver, Stateful, TableCopy.User {
  private final Join join;

  private final OperatorContext context;
  private final Receiver output;
  private final TableAnswers answers;
  private final Receiver changes = Receiver.untimed(batch -> probe().apply(batch), () -> {});
  private @Nullable TableProbe probe;

  TemporalJoinOperator(TemporalJoinSpec spec, OperatorContext context, Receiver output) {
    this.output = output;
    this.join = spec.join();

    this.context = context;
    this.answers =
        new TableAnswers(spec, (left, sink) -> probe().match(left.rows(), sink), context, output);
  }

  @Override
  public void openCopy(TableCopy.Opener opener) {
    probe = new TableProbe(join, opener.open(join.right(), join.rightKeys().size()), context);
  }

  @Override
  public Receiver input(int port) {
    return port == TemporalJoinSpec.TABLE_PORT ? changes : this;
  }

  @Override
  public void accept(Batch batch) {
    answers.give(batch);
  }

  @Override
  public void advance(long cti) {
    output.advance(cti);
  }

  @Override
  public void finish() {
    output.finish();
  }

  @Override
  public long stateBytes() {
    return answers.pinned.bytes();
  }

  @Override
  public long cacheBytes() {
    return probe().bytes();
  }

  @Override
  public byte[] snapshot(int shard) {
    return answers.pinned.snapshot(shard);
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    answers.pinned.restore(shard, version, saved);
  }

  private TableProbe probe() {
    return requireNonNull(probe, "The host has not opened the copy of the table");
  }
}
