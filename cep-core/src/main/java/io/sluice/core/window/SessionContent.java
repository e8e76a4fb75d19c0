package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** The visible events of the open sessions, or of the open state windows. */
interface SessionContent {
  static SessionContent of(WindowSpec spec, OperatorContext context) {
    return spec instanceof WindowAggregateSpec aggregate
            && spec.shardColumns().equals(spec.window().partition())
        ? new SessionGroups(aggregate, context)
        : new SessionRows(spec, context);
  }

  void add(int session, Column[] input, long[] starts, int row);

  /** Gives the rows of sessions that have the same bounds, and forgets them. */
  void close(List<Integer> sessions, WindowOutput output);

  long bytes();

  void write(int session, StateWriter state);

  void read(int session, StateReader state);
}
