package io.sluice.core.operator;

import java.util.List;

/** A step of a running query. It pushes what it makes to the {@link Receiver} it was made with. */
public interface Operator {
  /** State is split by a stable hash of its key into this many shards. */
  int SHARDS = 128;

  /** The value of {@link #deadline} when no advance of time would give a row or free state. */
  long NO_DEADLINE = Long.MAX_VALUE;

  Receiver input(int port);

  /**
   * Gives the rows that it has for no input. Called once, before any input, unless it is restored.
   */
  default void start() {}

  /** The lowest CTI that would give a row or free state, so that a clock knows when to tick. */
  default long deadline() {
    return NO_DEADLINE;
  }

  /** As {@link #deadline}, less the endless windows that only open edges reach into. */
  default long closingDeadline() {
    return deadline();
  }

  /**
   * The lowest CTI at the input with which this operator passes on {@code outputCti}, or {@link
   * #NO_DEADLINE}. It turns the deadline of an operator further down into the source's time.
   */
  default long inputCtiFor(long outputCti) {
    return outputCti;
  }

  /**
   * The wall time, in epoch milliseconds, from which {@link #onWallClock} should be called, which
   * may be past; or {@link #NO_DEADLINE}. The host asks again after every call of the operator.
   */
  default long wallDeadline() {
    return NO_DEADLINE;
  }

  /**
   * Tells the wall time, perhaps before the deadline. Called between batches, and never after the
   * input has ended.
   */
  default void onWallClock(long now) {}

  /** An estimate of the heap that the state holds. Asked after every batch, so it must be cheap. */
  default long stateBytes() {
    return 0;
  }

  /** One for each state that its spec declares, in that order. */
  default List<Stateful> states() {
    return this instanceof Stateful own ? List.of(own) : List.of();
  }
}
