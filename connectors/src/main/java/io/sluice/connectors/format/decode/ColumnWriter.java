package io.sluice.connectors.format.decode;

import io.sluice.connectors.format.decode.FieldIndex.Target;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Converter.Demand;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts a decoder's rows into columns. */
final class ColumnWriter implements RowWriter {
  /** An event can take three bytes of a message, and far more of memory. */
  private static final int MOST_ROWS_PER_MESSAGE = 1_000_000;

  /** A value of the current message that did not fit. */
  record Fault(int row, List<Integer> path, String reason) {}

  private final List<Field> columns;
  private final boolean strict;
  private final boolean wantsDocument;
  private final Converter typed;
  private final Converter untyped;
  private final FieldIndex index;
  private final @Nullable ColumnSlot[] slotOfColumn;
  private final ColumnSlot[] slots;
  private final List<Fault> faults = new ArrayList<>();

  private ColumnBuilder documents = new ColumnBuilder(DataType.STRING, 0);
  private boolean hasDocument;
  private String firstRejectedPart = "";
  private int rejectedParts;
  private int capacity;
  private int row;
  private int firstRowOfMessage;

  ColumnWriter(DecodingRules rules, DecodeRequest request) {
    boolean schemaless = rules.columns().isEmpty();
    columns =
        schemaless
            ? request.names().stream().map(name -> new Field(name, DataType.ANY)).toList()
            : rules.columns();
    strict = rules.strict() && !schemaless;
    wantsDocument = schemaless && request.document();
    typed =
        new Converter(
            rules.times(), strict ? EnumSet.allOf(Demand.class) : Set.of(Demand.NAMED_FIELDS));
    untyped = new Converter(rules.times(), Set.of(Demand.NAMED_FIELDS));

    FieldSelection selection = strict || schemaless ? FieldSelection.ALL : request.selection();
    int[] read =
        IntStream.range(0, columns.size())
            .filter(column -> selection.reads(List.of(column)))
            .toArray();

    slotOfColumn = new ColumnSlot[columns.size()];
    slots = new ColumnSlot[read.length];
    for (int i = 0; i < read.length; i++) {
      int column = read[i];
      boolean required = strict && !rules.optionalColumns().contains(column);
      slots[i] = new ColumnSlot(columns.get(column), column, selection, required, rules.times());
      slotOfColumn[column] = slots[i];
    }
    index = new FieldIndex(slots);
  }

  List<Field> fields() {
    List<Field> fields = new ArrayList<>(columns);
    if (wantsDocument) {
      fields.add(new Field("document", DataType.STRING));
    }
    return fields;
  }

  Set<String> seenNames() {
    Set<String> seen = new HashSet<>();
    for (int column = 0; column < columns.size(); column++) {
      ColumnSlot slot = slotOfColumn[column];
      if (slot != null && slot.wasSeen()) {
        seen.add(columns.get(column).name());
      }
    }
    return seen;
  }

  void beginBatch(int expectedRows) {
    row = 0;
    capacity = expectedRows;
    for (ColumnSlot slot : slots) {
      slot.beginBatch(capacity);
    }
    if (wantsDocument) {
      documents = new ColumnBuilder(DataType.STRING, capacity);
    }
  }

  void beginMessage() {
    firstRowOfMessage = row;
    rejectedParts = 0;
    if (!faults.isEmpty()) {
      faults.clear();
    }
  }

  void takeBackMessage() {
    for (ColumnSlot slot : slots) {
      slot.takeBack(firstRowOfMessage, row);
    }
    row = firstRowOfMessage;
    rejectedParts = 0;
    faults.clear();
  }

  /** Why parts of the current message were rejected; null if none was. */
  @Nullable String rejectedParts() {
    if (rejectedParts <= 1) {
      return rejectedParts == 0 ? null : firstRejectedPart;
    }
    return "%s (%d parts of the message were rejected in all)"
        .formatted(firstRejectedPart, rejectedParts);
  }

  int rowCount() {
    return row;
  }

  List<Fault> faultsOfMessage() {
    return faults;
  }

  List<Column> buildColumns() {
    List<Column> built = new ArrayList<>();
    Map<ColumnStorage, Column> unread = new EnumMap<>(ColumnStorage.class);
    for (int column = 0; column < columns.size(); column++) {
      ColumnSlot slot = slotOfColumn[column];
      DataType type = columns.get(column).type();
      built.add(
          slot == null
              ? unread.computeIfAbsent(ColumnStorage.of(type), storage -> allNull(type))
              : slot.builder().build());
    }
    if (wantsDocument) {
      built.add(documents.build());
    }
    return built;
  }

  /** The built rows with the later instant for each repeated local time; null if they have none. */
  @Nullable Rows laterReading(Rows built) {
    Rows later = null;
    for (int column = 0; column < slotOfColumn.length; column++) {
      ColumnSlot slot = slotOfColumn[column];
      Column own = built.column(column);
      Column other = slot == null ? own : slot.laterReading(own, row);
      if (!other.equals(own)) {
        later = Objects.requireNonNullElse(later, built).with(column, other);
      }
    }
    return later;
  }

  @Override
  public void addRow(Map<String, ? extends @Nullable Object> values) {
    beginRow();
    values.forEach(
        (name, value) -> {
          int field = field(name);
          if (field != UNREAD) {
            set(field, value);
          }
        });
    if (wantsDocument) {
      setDocument(JsonText.of(values));
    }
    endRow();
  }

  @Override
  public int field(String name) {
    return index.find(name);
  }

  @Override
  public DataType type(int field) {
    return index.target(field).slot().readType();
  }

  @Override
  public void beginRow() {
    if (row - firstRowOfMessage == MOST_ROWS_PER_MESSAGE) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The message holds more than " + MOST_ROWS_PER_MESSAGE + " events; send smaller ones");
    }
    if (row == capacity) {
      capacity = 2 * capacity + 1;
      for (ColumnSlot slot : slots) {
        slot.builder().ensureCapacity(capacity);
      }
    }
    for (ColumnSlot slot : slots) {
      slot.beginRow();
    }
    if (wantsDocument) {
      documents.ensureCapacity(capacity);
      hasDocument = false;
    }
  }

  @Override
  public void set(int field, @Nullable Object value) {
    set(field, value, typed);
  }

  @Override
  public void setUntyped(int field, String text) {
    set(field, text, untyped);
  }

  @Override
  public void setLong(int field, long value) {
    for (Target target = index.target(field); target != null; target = target.next()) {
      ColumnSlot slot = target.slot();
      if (slot.claim(row, target.exact())) {
        slot.setLong(row, value, typed);
      }
    }
  }

  @Override
  public void setDouble(int field, double value) {
    for (Target target = index.target(field); target != null; target = target.next()) {
      ColumnSlot slot = target.slot();
      if (slot.claim(row, target.exact())) {
        slot.setDouble(row, value, typed);
      }
    }
  }

  @Override
  public void setFault(int field, String reason) {
    for (Target target = index.target(field); target != null; target = target.next()) {
      if (target.slot().claim(row, target.exact())) {
        target.slot().setFault(row, reason);
      }
    }
  }

  @Override
  public void rejectPart(String reason) {
    if (rejectedParts++ == 0) {
      firstRejectedPart = reason;
    }
  }

  @Override
  public boolean wantsDocument() {
    return wantsDocument;
  }

  @Override
  public void setDocument(String json) {
    if (wantsDocument) {
      documents.setObject(row, json);
      hasDocument = true;
    }
  }

  @Override
  public void endRow() {
    for (ColumnSlot slot : slots) {
      List<ColumnSlot.Problem> problems = slot.endRow(row);
      if (!problems.isEmpty()) {
        report(problems);
      }
    }
    if (wantsDocument && !hasDocument) {
      documents.setNull(row);
    }
    row++;
  }

  private void report(List<ColumnSlot.Problem> problems) {
    if (strict) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, problems.get(0).reason());
    }
    for (ColumnSlot.Problem problem : problems) {
      faults.add(new Fault(row, problem.path(), problem.reason()));
    }
  }

  private void set(int field, @Nullable Object value, Converter converter) {
    for (Target target = index.target(field); target != null; target = target.next()) {
      ColumnSlot slot = target.slot();
      if (slot.claim(row, target.exact())) {
        slot.set(row, value, converter);
      }
    }
  }

  private Column allNull(DataType type) {
    ColumnBuilder builder = new ColumnBuilder(type, row);
    for (int i = 0; i < row; i++) {
      builder.setNull(i);
    }
    return builder.build();
  }
}
