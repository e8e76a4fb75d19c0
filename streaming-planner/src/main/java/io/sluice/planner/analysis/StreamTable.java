package io.sluice.planner.analysis;

import io.sluice.core.convert.FieldPath;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;

/**
 * A stream as one query sees it: its visible columns, then those that {@code *} leaves out. A
 * schemaless stream gets one of these for each name that the query uses.
 */
public final class StreamTable extends AbstractTable {
  public static final String ROWTIME = "rowtime";

  private static final String SPELLING_MARK = " spelled #";

  private final StreamSchema stream;
  private final QueryHints hints;
  private final List<ScanColumn> columns = new ArrayList<>();
  private final int visibleCount;

  /**
   * By its name, the label of each field that a query spells as it does another but for case. An
   * event may have both, and Calcite would take them for one.
   */
  private final Map<String, String> respelled = new HashMap<>();

  private final Set<String> used = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  StreamTable(StreamSchema stream, QueryHints hints) {
    this.stream = stream;
    this.hints = hints;
    columns.addAll(ScanColumn.all(stream));
    visibleCount = stream.visibleColumns().size();
  }

  public StreamSchema stream() {
    return stream;
  }

  /** Its name for Calcite, to which one with a REPLAY hint or with AS OF is another table. */
  String tableName() {
    if (stream.isAsOf()) {
      return stream.name() + " as of";
    }
    return stream.replayMillis() == 0
        ? stream.name()
        : stream.name() + " replaying " + stream.replayMillis();
  }

  /** The table's columns, except for the computed ones and {@link #ROWTIME}, which is its last. */
  public List<ScanColumn> columns() {
    return List.copyOf(columns);
  }

  /** Whether the table has the time column; a declared column of that name hides it. */
  public boolean hasRowtime() {
    return stream.time() != null && !declares(ROWTIME);
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory factory) {
    return SluiceTypeFactory.INSTANCE.rowType(fields());
  }

  boolean has(String name) {
    return (name.equalsIgnoreCase(ROWTIME) && hasRowtime()) || declares(name);
  }

  /** Whether it has the name whatever an event holds. */
  boolean isKnownToHave(String name) {
    return (has(name) && !used.contains(name))
        || stream.timeFields().stream()
            .anyMatch(field -> FieldPath.split(field).get(0).equalsIgnoreCase(name));
  }

  /** Notes that the query reads a name, which a schemaless stream then has. */
  void use(String name) {
    if (stream.isSchemaless() && !has(name)) {
      used.add(name);
      columns.add(new ScanColumn(ScanColumn.Origin.FIELD, new Field(name, DataType.ANY)));
    }
  }

  /** The label of the column for a name that it has: each spelling of a field has its own. */
  String labelOf(String name) {
    if (!used.contains(name) || hints.ignoresCase()) {
      return name;
    }
    ScanColumn field = new ScanColumn(ScanColumn.Origin.FIELD, new Field(name, DataType.ANY));
    if (!columns.contains(field)) {
      columns.add(field);
      respelled.put(name, name + SPELLING_MARK + columns.size());
    }
    return respelled.getOrDefault(name, name);
  }

  boolean hasSpellings() {
    return !respelled.isEmpty();
  }

  /** The name that a label stands for. */
  static String nameOf(String label) {
    int mark = label.lastIndexOf(SPELLING_MARK);
    return mark < 0 ? label : label.substring(0, mark);
  }

  List<String> hiddenNames() {
    return fields().stream().skip(visibleCount).map(Field::name).toList();
  }

  private boolean declares(String name) {
    return columns.stream().anyMatch(column -> column.label().equalsIgnoreCase(name))
        || stream.computedColumn(name).isPresent();
  }

  private List<Field> fields() {
    List<Field> fields = new ArrayList<>();
    columns.forEach(
        column ->
            fields.add(
                new Field(
                    respelled.getOrDefault(column.label(), column.label()),
                    column.field().type())));
    if (hasRowtime()) {
      fields.add(new Field(ROWTIME, DataType.DATETIME));
    }
    return stream.amongComputed(fields, ComputedColumn::field);
  }
}
