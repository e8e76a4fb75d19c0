package io.sluice.core.operator;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the rows that an operator makes, and passes them on in batches of at most {@link
 * Batch#PREFERRED_SIZE}. Set every column at {@link #nextRow}, then {@link #commit}; a row that is
 * not committed is overwritten by the next.
 */
public final class OutputBuffer {
  private final List<Field> fields;
  private final OperatorContext context;
  private final Receiver output;
  private final BatchLimit limit;

  private ColumnBuilder[] columns = new ColumnBuilder[0];
  private long[] starts = new long[0];
  private boolean[] removals = new boolean[0];
  private boolean[] continuations = new boolean[0];
  private long[] causes = new long[0];
  private @Nullable LateMark @Nullable [] late;
  private LateMark behind = new LateMark(Long.MIN_VALUE);
  private long cause;
  private boolean hasCauses;
  private boolean anyRemoval;
  private boolean anyContinuation;
  private boolean inUpdate;
  private boolean splitUpdate;
  private int size;
  private int lastSize = 1;
  private long given;
  private long cti = Long.MIN_VALUE;

  public OutputBuffer(List<Field> fields, OperatorContext context, Receiver output) {
    this.fields = fields;
    this.context = context;
    this.output = output;
    this.limit = context.batchLimit();
  }

  /** Makes the next row the first of an update; rows otherwise continue the current one. */
  public void beginUpdate() {
    inUpdate = false;
  }

  /**
   * Begins an update whose rows have the given {@link Batch#arrival}, that of their cause. An
   * operator that calls this does so for all its updates; the rows of others are numbered in turn.
   */
  public void beginUpdate(long arrival) {
    beginUpdate();
    cause = arrival;
    hasCauses = true;
  }

  /** From now on, rows that start before this mark's CTI get the mark. */
  public void markLate(LateMark mark) {
    behind = mark.cti() >= behind.cti() ? mark : behind;
  }

  /** The CTI before which rows are marked late. */
  public long lateBefore() {
    return behind.cti();
  }

  public int nextRow() {
    if (size >= limit.rows) {
      limit.relax();
      flush(inUpdate);
      context.checkAlive();
    }
    if (size == starts.length) {
      grow();
    }
    return size;
  }

  public ColumnBuilder column(int index) {
    return columns[index];
  }

  /** Valid from {@link #nextRow} until the row is committed. */
  public ColumnBuilder[] columns() {
    return columns;
  }

  /** Copies values into the first columns of the next row, and returns that row. */
  public int nextRow(Column[] source, int sourceRow) {
    int row = nextRow();
    for (int i = 0; i < source.length; i++) {
      columns[i].copy(row, source[i], sourceRow);
    }
    return row;
  }

  public void commit(long start) {
    commit(start, false);
  }

  public void commit(long start, boolean removal) {
    starts[size] = start;
    removals[size] = removal;
    continuations[size] = inUpdate;
    if (hasCauses) {
      causes[size] = cause;
    }
    if (start < behind.cti()) {
      late = late == null ? new LateMark[starts.length] : late;
      late[size] = behind;
    }
    anyRemoval |= removal;
    anyContinuation |= inUpdate;
    inUpdate = true;
    size++;
  }

  /** Passes on whole updates that the operator has made column by column, after the rows so far. */
  public void give(Batch batch) {
    flush(false);
    given += batch.size();
    output.accept(batch);
    if (batch.size() >= Batch.PREFERRED_SIZE) {
      context.checkAlive();
    }
  }

  private void flush(boolean midUpdate) {
    if (size == 0) {
      return;
    }
    Batch batch =
        new Batch(Rows.built(size, columns), starts)
            .withRemovals(anyRemoval ? removals : null)
            .withContinuations(anyContinuation ? continuations : null)
            .withLate(late)
            .withEndsMidUpdate(midUpdate)
            .withArrivalsFrom(given);
    if (hasCauses) {
      batch = batch.withArrivals(causes);
    }
    splitUpdate |= midUpdate;
    given += size;
    lastSize = size;
    size = 0;
    anyRemoval = false;
    anyContinuation = false;
    columns = new ColumnBuilder[0];
    starts = new long[0];
    removals = new boolean[0];
    continuations = new boolean[0];
    causes = new long[0];
    late = null;
    output.accept(batch);
  }

  /**
   * Passes on the rows, whose last update is complete, and then the CTI if it is higher than the
   * last. After an update that was split it is passed on in any case, to mark that update's end
   * even where a filter drops the rest of it.
   */
  public void advance(long newCti) {
    flush(false);
    if (newCti > cti || splitUpdate) {
      cti = Math.max(cti, newCti);
      splitUpdate = false;
      output.advance(cti);
    }
  }

  public void finish() {
    flush(false);
    output.finish();
  }

  private void grow() {
    int capacity = size == 0 ? lastSize : Math.min(4 * size, Batch.PREFERRED_SIZE);
    if (size == 0) {
      columns = ColumnBuilder.of(fields, capacity);
    }
    for (ColumnBuilder column : columns) {
      column.ensureCapacity(capacity);
    }
    starts = Arrays.copyOf(starts, capacity);
    removals = Arrays.copyOf(removals, capacity);
    continuations = Arrays.copyOf(continuations, capacity);
    late = late == null ? null : Arrays.copyOf(late, capacity);
    if (hasCauses) {
      causes = Arrays.copyOf(causes, capacity);
    }
  }
}
