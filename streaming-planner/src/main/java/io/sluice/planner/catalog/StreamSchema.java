package io.sluice.planner.catalog;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.TimeFormula;
import io.sluice.planner.statement.Statement;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream, a table or a materialized view, as a query sees it.
 *
 * @param columns without the computed ones; empty if the stream is schemaless
 * @param metadata what {@code meta(...)} can read
 * @param time null for all but a stream
 * @param query the text of the query of a derived stream or a plain view
 * @param replayMillis how much of its history the query starts from, or 0
 * @param view null for all but a materialized view
 * @param derivedTime null for all but a derived stream with a TIMESTAMP
 * @param isSubscription whether it is a stream of stored rows, numbered by {@link #POSITION}
 */
public record StreamSchema(
    Kind kind,
    String schema,
    String name,
    List<Field> columns,
    List<Field> metadata,
    @Nullable StreamTime time,
    @Nullable String query,
    long replayMillis,
    @Nullable ViewSchema view,
    List<ComputedColumn> computed,
    @Nullable DerivedTime derivedTime,
    boolean isSubscription)
    implements Serializable {

  /** What stands behind the name. */
  public enum Kind {
    STREAM,
    /** A lookup table. */
    TABLE,
    /** A materialized view, whose rows enter and leave. */
    VIEW,
    /** A name for a query, which stands in its place. */
    PLAIN_VIEW,
    /**
     * Rows that the engine makes up when they are read, and that no continuous query can follow.
     */
    SYSTEM_TABLE
  }

  /** The one column that {@code *} gives on a schemaless stream. */
  public static final Field DOCUMENT = new Field("document", DataType.STRING);

  /** The first column of a subscription, which counts its rows from 1. */
  public static final Field POSITION = new Field("_position", DataType.BIGINT);

  /** A stream with events of its own. */
  public static StreamSchema stream(
      String schema, String name, List<Field> columns, List<Field> metadata, StreamTime time) {
    return new StreamSchema(
        Kind.STREAM, schema, name, columns, metadata, time, null, 0, null, List.of(), null, false);
  }

  public static StreamSchema derived(String name, List<Field> columns, String query) {
    return new StreamSchema(
        Kind.STREAM,
        Statement.USER_SCHEMA,
        name,
        columns,
        List.of(),
        StreamTime.PROCESSING,
        query,
        0,
        null,
        List.of(),
        null,
        false);
  }

  /** A subscription whose query gives these columns. */
  public static StreamSchema subscription(String name, List<Field> given) {
    List<Field> columns = Stream.concat(Stream.of(POSITION), given.stream()).toList();
    return new StreamSchema(
        Kind.STREAM,
        Statement.USER_SCHEMA,
        name,
        columns,
        List.of(),
        StreamTime.PROCESSING,
        null,
        0,
        null,
        List.of(),
        null,
        true);
  }

  public static StreamSchema table(String name, List<Field> columns) {
    return new StreamSchema(
        Kind.TABLE,
        Statement.USER_SCHEMA,
        name,
        columns,
        List.of(),
        null,
        null,
        0,
        null,
        List.of(),
        null,
        false);
  }

  public static StreamSchema view(String name, List<Field> columns, ViewSchema view) {
    return new StreamSchema(
        Kind.VIEW,
        Statement.USER_SCHEMA,
        name,
        columns,
        List.of(),
        null,
        null,
        0,
        view,
        List.of(),
        null,
        false);
  }

  public static StreamSchema storedTable(String name, TableSchema table) {
    return view(
        name,
        table.fields(),
        new ViewSchema(table.keyColumns(), ResultTime.NONE, true, false, table));
  }

  public static StreamSchema plainView(String name, List<Field> columns, String query) {
    return new StreamSchema(
        Kind.PLAIN_VIEW,
        Statement.USER_SCHEMA,
        name,
        columns,
        List.of(),
        null,
        query,
        0,
        null,
        List.of(),
        null,
        false);
  }

  public static StreamSchema systemTable(String schema, String name, List<Field> columns) {
    return new StreamSchema(
        Kind.SYSTEM_TABLE,
        schema,
        name,
        columns,
        List.of(),
        null,
        null,
        0,
        null,
        List.of(),
        null,
        false);
  }

  /** This stream for a query that starts from so much history. Only streams have any. */
  public StreamSchema replaying(long millis) {
    return kind == Kind.STREAM || kind == Kind.PLAIN_VIEW
        ? new StreamSchema(
            kind,
            schema,
            name,
            columns,
            metadata,
            time,
            query,
            millis,
            view,
            computed,
            derivedTime,
            isSubscription)
        : this;
  }

  public StreamSchema withColumns(List<Field> newColumns) {
    return new StreamSchema(
        kind,
        schema,
        name,
        newColumns,
        metadata,
        time,
        query,
        replayMillis,
        view,
        computed,
        derivedTime,
        isSubscription);
  }

  public StreamSchema withComputed(List<ComputedColumn> newComputed) {
    return new StreamSchema(
        kind,
        schema,
        name,
        columns,
        metadata,
        time,
        query,
        replayMillis,
        view,
        newComputed,
        derivedTime,
        isSubscription);
  }

  /** This derived stream with a time of its own. */
  public StreamSchema timedBy(int column, DerivedTime own) {
    List<Field> typed = new ArrayList<>(columns);
    Field selected = columns.get(column);
    typed.set(column, new Field(selected.name(), DerivedTime.typeOf(selected.type())));
    Times times = own.times();
    StreamTime ownTime =
        new StreamTime(
            selected.name(), null, EventModel.POINT, times.zone(), times.toNumber(1) == 1, times);
    return new StreamSchema(
        kind,
        schema,
        name,
        List.copyOf(typed),
        metadata,
        ownTime,
        query,
        replayMillis,
        view,
        computed,
        own,
        isSubscription);
  }

  /** This materialized view for a query that cuts a window from it. */
  public StreamSchema inTime() {
    ViewSchema own = requireNonNull(view);
    return view(
        name, columns, new ViewSchema(own.key(), own.time(), own.changing(), true, own.table()));
  }

  /** This materialized view or stored table as the table of a temporal join. */
  public StreamSchema asOf() {
    ViewSchema own = requireNonNull(view);
    return view(
        name,
        columns,
        new ViewSchema(own.key(), own.time(), own.changing(), false, own.table(), true));
  }

  /** Whether it is the table of a temporal join. Its changes then give no row and move no time. */
  public boolean isAsOf() {
    return view != null && view.asOf();
  }

  /** Whether it is a materialized view whose rows enter and leave for its reader, with no time. */
  public boolean isRelation() {
    return view != null && !view.inTime();
  }

  /** Present if it is a table that Sluice keeps. */
  public Optional<TableSchema> storedTable() {
    return Optional.ofNullable(view).map(ViewSchema::table);
  }

  /** Whether it is a lookup table. */
  public boolean isTable() {
    return kind == Kind.TABLE;
  }

  public boolean isSchemaless() {
    return columns.isEmpty();
  }

  /** The field that holds the event time, if one does. */
  public @Nullable String timeField() {
    return time == null ? null : time.field();
  }

  /** The fields that hold an event's start and its end, as far as it has them. */
  public List<String> timeFields() {
    return time == null
        ? List.of()
        : Stream.of(time.field(), time.endField()).filter(Objects::nonNull).toList();
  }

  /** By name, the expressions of those {@link #timeFields} that are computed. */
  public Map<String, TimeFormula> timeFormulas() {
    Map<String, TimeFormula> formulas = new HashMap<>();
    for (ComputedColumn column : computed) {
      TimeFormula formula = column.formula();
      if (formula != null) {
        formulas.put(column.field().name(), formula);
      }
    }
    return formulas;
  }

  /** The columns that an event is sent and stored with. */
  public List<Field> storedColumns() {
    return isSchemaless() ? List.of(DOCUMENT) : columns;
  }

  /** The columns that {@code *} gives. */
  public List<Field> visibleColumns() {
    return computed.isEmpty()
        ? storedColumns()
        : amongComputed(storedColumns(), ComputedColumn::field);
  }

  /** A list that begins with the stored columns, with each computed one put in its place. */
  public <T> List<T> amongComputed(List<T> stored, Function<ComputedColumn, T> element) {
    List<T> all = new ArrayList<>(stored);
    int visible = storedColumns().size();
    for (ComputedColumn column : computed) {
      all.add(Math.min(column.position(), visible++), element.apply(column));
    }
    return all;
  }

  public Optional<ComputedColumn> computedColumn(String columnName) {
    return computed.stream()
        .filter(column -> column.field().name().equalsIgnoreCase(columnName))
        .findFirst();
  }

  /** The name that users know it by. */
  public String displayName() {
    return schema.equals(Statement.USER_SCHEMA) ? name : schema + "." + name;
  }
}
