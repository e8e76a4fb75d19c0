package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;

/** What the joins share: two ports, a clock that is their lower CTI, and rows held by key. */
abstract class JoinOperator implements Operator, Stateful {
  static final long NO_CTI = Long.MIN_VALUE;

  /** The CTI of an input that has ended. */
  static final long ENDED = Long.MAX_VALUE;

  final JoinRows rows;
  final JoinOutput result;
  private final long[] ctis = {NO_CTI, NO_CTI};

  JoinOperator(JoinRows rows, OperatorContext context, Receiver output) {
    this.rows = rows;
    result = new JoinOutput(rows, context, output);
  }

  abstract void take(int port, Batch batch);

  /**
   * Gives all that is due. Called between updates, with a clock that may be the same as last time,
   * {@link #NO_CTI} or {@link #ENDED}.
   */
  abstract void catchUp(long clock);

  /** How far the output's CTI is behind the clock. */
  long lag() {
    return 0;
  }

  void write(int shard, StateWriter state) {}

  void read(StateReader state) {}

  final long cti(int port) {
    return ctis[port];
  }

  final long clock() {
    return Math.min(ctis[JoinRows.LEFT], ctis[JoinRows.RIGHT]);
  }

  @Override
  public final Receiver input(int port) {
    return new Receiver() {
      @Override
      public void accept(Batch batch) {
        take(port, batch);
        if (!batch.endsMidUpdate()) {
          advance(ctis[port]);
        }
      }

      @Override
      public void advance(long cti) {
        ctis[port] = Math.max(ctis[port], cti);
        passTimeOn();
      }

      @Override
      public void finish() {
        advance(ENDED);
      }
    };
  }

  private void passTimeOn() {
    long clock = clock();
    catchUp(clock);
    result.freeDropped();
    rows.sweep();
    if (clock == ENDED) {
      result.marks.finish();
    } else {
      result.marks.advance(clock == NO_CTI ? NO_CTI : clock - lag());
    }
  }

  @Override
  public final long inputCtiFor(long outputCti) {
    return outputCti == NO_DEADLINE ? NO_DEADLINE : outputCti + lag();
  }

  @Override
  public final byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    Arrays.stream(ctis).forEach(state::writeLong);
    rows.write(shard, state);
    write(shard, state);
    return state.toBytes();
  }

  @Override
  public final void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    Arrays.setAll(ctis, port -> Math.max(ctis[port], state.readLong()));
    rows.read(state);
    read(state);
  }
}
