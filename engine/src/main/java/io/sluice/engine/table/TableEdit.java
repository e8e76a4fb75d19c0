package io.sluice.engine.table;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.log.RowEvents;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.storage.table.SortedTable;
import io.sluice.storage.table.TablePart;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one statement does to a table. Rows have all its columns, in their types, and it takes over
 * their arrays. Whatever throws must fail the statement. For one thread at a time.
 */
public final class TableEdit {
  /** Is told of each change once it is made. */
  interface Recorder {
    /** False if it has no use for later ones. */
    boolean record(Rows rows, boolean removals);
  }

  private static final long MOST_STAGED_BYTES = 4 << 20;

  private final String table;
  private final TableSchema schema;
  private final List<Field> fields;
  private final List<Integer> key;
  private final TableContents contents;
  private final Tables tables;
  private final Recorder recorder;
  private final List<Rows> staged = new ArrayList<>();
  private long stagedBytes;
  private @Nullable TableContents spilled;
  private boolean hasChanged;

  /** Whether a failure has left changes of which the recorder does not know. */
  private boolean hasUnrecorded;

  TableEdit(
      String table, TableSchema schema, TableContents contents, Tables tables, Recorder recorder) {
    this.table = table;
    this.schema = schema;
    this.fields = schema.fields();
    this.key = schema.keyColumns();
    this.contents = contents;
    this.tables = tables;
    this.recorder = recorder;
  }

  public void add(Rows rows) {
    for (int column = 0; column < fields.size(); column++) {
      if (schema.columns().get(column).notNull() && rows.column(column).nulls() != null) {
        requireValues(rows, column);
      }
    }
    hasUnrecorded = true;
    int added = contents.change(stored -> addUntilRepeated(rows, stored));
    record(rows, added, false);
    if (added < rows.size()) {
      throw new SluiceException(
          ErrorCode.DUPLICATE_KEY,
          "Nothing was changed, as the table '%s' would have two rows with the primary key %s"
              .formatted(table, show(rows, added, key)));
    }
    tables.requireRoom(contents);
  }

  /** Adds rows at the statement's end, so that their keys may be those of rows that it removes. */
  public void addLater(Rows rows) {
    staged.add(rows);
    stagedBytes += rows.estimateBytes();
    if (stagedBytes > MOST_STAGED_BYTES) {
      TableContents spill =
          spilled == null ? tables.newContents(table, fields, List.of()) : spilled;
      spilled = spill;
      staged.forEach(each -> spill.apply(new Batch(each, new long[each.size()]), false));
      staged.clear();
      stagedBytes = 0;
      tables.requireRoom(spill);
    }
  }

  /** Removes rows that the table had when the statement began. */
  public void remove(Rows rows) {
    hasUnrecorded = true;
    int removed = contents.remove(rows);
    record(rows, removed, true);
    if (removed < rows.size()) {
      throw new SluiceException(
          ErrorCode.CARDINALITY_VIOLATION,
          "Nothing was changed, as MERGE matches the row %s of the table '%s' more than once"
              .formatted(show(rows, removed, key.isEmpty() ? allColumns() : key), table));
    }
  }

  /**
   * Removes the rows that have the keys of these. Gives each one's values, or none if it is
   * missing.
   */
  List<List<@Nullable Object>> take(Rows keys) {
    Column[] values = keys.columnArray();
    hasUnrecorded = true;
    List<List<@Nullable Object>> taken =
        contents.change(
            stored ->
                IntStream.range(0, keys.size()).mapToObj(row -> stored.take(values, row)).toList());
    Rows found = Rows.of(fields, taken.stream().filter(row -> !row.isEmpty()).toList());
    record(found, found.size(), true);
    return taken;
  }

  /** Removes all rows, and says how many they were. */
  public long clear() {
    try (ViewRows all = StoredTable.rowsOf(contents.snapshot())) {
      hasChanged = true;
      hasUnrecorded = true;
      var unused =
          contents.change(
              stored -> {
                stored.clear();
                return true;
              });
      for (TablePart part : all.table().parts()) {
        if (!recorder.record(part.read(allColumns()), true)) {
          break;
        }
      }
      hasUnrecorded = false;
      return all.size();
    }
  }

  /** Adds the rows that have waited, as the statement's end does. The edit may go on. */
  public void finish() {
    if (spilled != null) {
      try (TableSnapshot rows = spilled.snapshot()) {
        TableContents.read(rows, this::add);
      }
    }
    staged.forEach(this::add);
    close();
  }

  boolean hasChanged() {
    return hasChanged;
  }

  boolean hasUnrecorded() {
    return hasUnrecorded;
  }

  void close() {
    staged.clear();
    stagedBytes = 0;
    if (spilled != null) {
      spilled.close();
      spilled = null;
    }
  }

  private int addUntilRepeated(Rows rows, SortedTable stored) {
    Column[] values = rows.columnArray();
    int row = 0;
    while (row < rows.size() && (key.isEmpty() || !stored.has(values, row))) {
      stored.add(values, row++);
    }
    return row;
  }

  private void record(Rows rows, int count, boolean removals) {
    hasChanged |= count > 0;
    recorder.record(count == rows.size() ? rows : rows.slice(0, count), removals);
    hasUnrecorded = false;
  }

  private void requireValues(Rows rows, int column) {
    for (int row = 0; row < rows.size(); row++) {
      if (rows.column(column).isNull(row)) {
        throw new SluiceException(
            ErrorCode.NULL_NOT_ALLOWED,
            "Nothing was changed, as the column '%s' of the table '%s' is %s and would be NULL in the row %s"
                .formatted(
                    fields.get(column).name(),
                    table,
                    key.contains(column) ? "in the primary key" : "NOT NULL",
                    show(rows, row, allColumns())));
      }
    }
  }

  private List<Integer> allColumns() {
    return IntStream.range(0, fields.size()).boxed().toList();
  }

  private String show(Rows rows, int row, List<Integer> columns) {
    return RowEvents.show(
        new Rows(rows.size(), columns.stream().map(rows::column).toList()),
        row,
        columns.stream().map(fields::get).toList());
  }
}
