package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.state.Keys;
import java.util.Arrays;

/** A batch of one input, with its columns sorted by what the join does with them. */
final class SideInput {
  final int port;
  final Batch batch;
  final Column[] key;

  /** As {@link SideValues#storedOf} gives them. */
  final Column[] stored;

  /** The slots of the keys of the rows from {@code firstLookedUp} on, as far as they are known. */
  int[] keySlots = {};

  int firstLookedUp;

  private final boolean allJoin;

  SideInput(int port, Batch batch, JoinSide side) {
    this.port = port;
    this.batch = batch;
    key = Keys.columns(batch.rows(), side.keyColumns);
    stored = side.values.storedOf(batch.rows().columnArray());
    allJoin = !side.keysMayHaveNan && Arrays.stream(key).allMatch(column -> column.nulls() == null);
  }

  /** A row with a NULL or a NaN in its key joins nothing. */
  boolean joins(int row) {
    return allJoin || Keys.canMatch(key, row);
  }
}
