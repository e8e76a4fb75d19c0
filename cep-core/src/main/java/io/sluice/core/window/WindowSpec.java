package io.sluice.core.window;

import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * What the two forms of a window share. Input: events with the columns {@link #input}, which only
 * enter. Each window is one update, given when it closes; windows come in the order of their ends,
 * and one with no visible event gives nothing. The last two output columns are {@code window_start}
 * and {@code window_end} (DATETIME).
 *
 * <p>Only fixed and snapshot windows look at the ends of events; the others take each event at its
 * start, and skip end edges. An end edge must get through what is in front of the window whenever
 * its start edge does, and with the same keys. At the end of the input, open edges end at the last
 * CTI, or just after the latest event if that is later.
 */
public sealed interface WindowSpec extends OperatorSpec
    permits WindowAggregateSpec, WindowRowsSpec {
  /** For {@link #visible}: there is no such column. */
  int ALL_VISIBLE = -1;

  Window window();

  List<Field> input();

  /**
   * A BOOLEAN column. An event in which it is not TRUE takes part in cutting the windows (a
   * session's length, a count, a sliding window's trigger, a snapshot's bounds), and is in none.
   */
  int visible();

  List<Field> outputFields();

  /** The input columns by which its state is split. */
  List<Integer> shardColumns();

  @Override
  default Operator create(OperatorContext context, Receiver output) {
    return createCorrecting(0, context, output);
  }

  /** Whether a late event can change the rows of windows that have closed. */
  default boolean canCorrect() {
    return this instanceof WindowAggregateSpec aggregate
        ? aggregate.hasPanes()
        : window() instanceof Window.Fixed;
  }

  /**
   * If it {@link #canCorrect}: an operator that does so until the CTI is {@code reach} past a
   * window's end. Such rows, which leave and enter, are marked late. It may be a {@link
   * WindowTable.User}.
   */
  default Operator createCorrecting(long reach, OperatorContext context, Receiver output) {
    return WindowOperators.create(this, reach, context, output);
  }
}
