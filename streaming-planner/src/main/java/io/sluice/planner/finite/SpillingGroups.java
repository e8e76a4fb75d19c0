package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.spill.BoundedOutput;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.HashPartitions;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.spill.SpillContext;
import io.sluice.planner.spill.SpillFile;
import io.sluice.planner.spill.SpillingState;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Groups that come out as they were first seen. Whenever memory is full, all their running values
 * go to hash partitions, and at the end each partition's are merged.
 */
final class SpillingGroups extends SpillingState {
  private static final Field SAVED = new Field("saved", DataType.BYTEA);

  private final GroupLayout layout;

  /** How often its groups have been partitioned. */
  private final int level;

  private final boolean canSplit;
  private HashGroups groups;

  /** For each group, where it was first seen among all. Only kept above level 0. */
  private long[] positions = new long[0];

  private long groupsSaved;
  private @Nullable HashPartitions saved;

  SpillingGroups(SpillContext run, GroupLayout layout) {
    this(run, layout, 0, !layout.keys().isEmpty());
  }

  private SpillingGroups(SpillContext run, GroupLayout layout, int level, boolean canSplit) {
    super(run);
    this.layout = layout;
    this.level = level;
    this.canSplit = canSplit;
    groups = new HashGroups(layout, run.context());
  }

  /** Changes the groups that are in memory. */
  void change(Consumer<HashGroups> change) {
    change.accept(groups);
    if (canSplit && mustSpill()) {
      spill();
    }
  }

  /** Gives the keys and then the results. */
  void give(Consumer<Batch> output) {
    if (saved == null) {
      giveFromMemory(false, output);
      return;
    }
    try (ExternalSort inOrder = Positions.newSort(run, layout.outputFields())) {
      giveNumbered(inOrder::add);
      inOrder.give(batch -> output.accept(Positions.drop(batch)));
    }
  }

  @Override
  public long bytes() {
    return groups.bytes() + (long) Long.BYTES * positions.length;
  }

  @Override
  public boolean spills() {
    return canSplit;
  }

  @Override
  protected void free() {
    forget();
    if (saved != null) {
      saved.close();
    }
  }

  private void giveNumbered(Consumer<Batch> output) {
    if (saved == null) {
      giveFromMemory(true, output);
      return;
    }
    HashPartitions partitions = saved;
    spill();
    for (int part = 0; part < HashPartitions.COUNT; part++) {
      try (SpillingGroups inner =
          new SpillingGroups(run, layout, level + 1, partitions.canSplit(part))) {
        try (SpillFile file = partitions.partition(part)) {
          file.forEach(batch -> inner.change(held -> inner.restore(held, batch)));
        }
        inner.giveNumbered(output);
      }
    }
  }

  private void giveFromMemory(boolean numbered, Consumer<Batch> output) {
    List<Field> fields = layout.outputFields();
    OutputBuffer buffer = run.buffer(numbered ? Positions.beside(fields) : fields, output);
    for (int group = 0; group < groups.size(); group++) {
      int row = buffer.nextRow(groups.keys(), group);
      if (numbered) {
        buffer.column(fields.size()).setLong(row, position(group));
      }
      if (groups.results(group, buffer, row)) {
        buffer.commit(groups.start(group));
      }
    }
    buffer.finish();
  }

  private void spill() {
    int width = layout.keys().size();
    List<Field> fields =
        Positions.beside(Stream.concat(layout.keyFields().stream(), Stream.of(SAVED)).toList());
    if (saved == null) {
      saved = new HashPartitions(run, fields, IntStream.range(0, width).boxed().toList(), level);
    }
    BoundedOutput buffer = new BoundedOutput(run, fields, saved::add);
    for (int group = 0; group < groups.size(); group++) {
      int row = buffer.nextRow(groups.keys(), group);
      buffer.column(width).setObject(row, groups.save(group));
      buffer.column(width + 1).setLong(row, position(group));
      buffer.commit(row, groups.start(group));
    }
    buffer.finish();
    groupsSaved += groups.size();
    forget();
  }

  private void restore(HashGroups held, Batch batch) {
    Column[] key = held.keyOf(batch);
    ObjectColumn states = (ObjectColumn) batch.column(key.length);
    long[] firstSeen = ((LongColumn) batch.column(key.length + 1)).values();
    positions = Longs.ensureCapacity(positions, held.size() + batch.size(), held.size() / 2);
    for (int row = 0; row < batch.size(); row++) {
      int unused = held.size();
      if (held.restore(key, row, batch.starts()[row], (Bytes) requireNonNull(states.get(row)))
          == unused) {
        positions[unused] = firstSeen[row];
      }
    }
  }

  private long position(int group) {
    return level == 0 ? groupsSaved + group : positions[group];
  }

  private void forget() {
    groups = new HashGroups(layout, run.context());
    positions = new long[0];
  }
}
