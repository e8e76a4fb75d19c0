package io.sluice.engine.log;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.intake.Excerpts;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.RowNotice;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Picks the rows and columns of one scan out of a log's arrivals. For one thread at a time. */
public final class ScanReader {
  private final Pipeline.Input input;
  private final List<ScanColumn> columns;
  private final @Nullable BaseStream stream;
  private final Consumer<Problem> problems;
  private final UnseenFields unseen;

  /** The columns of the last arrival, and where each of the scan's is among them or -1. */
  private List<ScanColumn> known = List.of();

  private int[] places;
  private @Nullable DocumentFields documents;

  /**
   * The stream is null for a view or a subscription. Events that the scan loses, for a bad value or
   * because they are late, go to {@code problems}.
   */
  public ScanReader(
      Pipeline.Input input,
      @Nullable BaseStream stream,
      Consumer<Problem> problems,
      Consumer<String> warnings) {
    this(input, stream, problems, new UnseenFields(input.scan(), warnings));
  }

  private ScanReader(
      Pipeline.Input input,
      @Nullable BaseStream stream,
      Consumer<Problem> problems,
      UnseenFields unseen) {
    this.input = input;
    this.columns = input.scan().columns();
    this.stream = stream;
    this.problems = problems;
    this.unseen = unseen;
    this.places = new int[columns.size()];
  }

  /** For a plain SELECT, to which no event is late. */
  public ScanReader(
      PlanNode.Scan scan,
      @Nullable BaseStream stream,
      Consumer<Problem> problems,
      Consumer<String> warnings) {
    this(new Pipeline.Input(scan, Receiver.NOBODY, false, List.of()), stream, problems, warnings);
  }

  /** One for another thread. */
  public ScanReader copy() {
    return new ScanReader(input, stream, problems, unseen);
  }

  /**
   * Where each of the scan's columns is among those of events that arrived at a time, or -1. Safe
   * on any thread.
   */
  public int[] placesIn(List<ScanColumn> kept, long time) {
    int[] found = columns.stream().mapToInt(column -> Arrival.indexOf(column, kept)).toArray();
    for (int column = 0; column < found.length; column++) {
      if (found[column] < 0 && !schema().isSchemaless()) {
        requireAddedLater(columns.get(column), kept, time);
      }
    }
    return found;
  }

  public Pipeline.Input input() {
    return input;
  }

  public UnseenFields unseen() {
    return unseen;
  }

  /** Null if the scan sees none of its events. */
  public @Nullable Batch read(Arrival arrival) {
    Batch all = arrival.batch();
    if (all == null) {
      return null;
    }
    if (known.isEmpty() || !known.equals(arrival.columns())) {
      places = placesIn(arrival.columns(), arrival.time());
      known = arrival.columns();
    }
    List<FieldFault> faults =
        arrival.faults().isEmpty()
            ? new ArrayList<>(0)
            : new ArrayList<>(arrival.faults().stream().filter(this::reads).toList());
    Rows decoded = lacksFields() ? documents().decode(all, unseen, faults) : null;
    List<Column> read = new ArrayList<>(places.length);
    for (int column = 0; column < places.length; column++) {
      ScanColumn wanted = columns.get(column);
      if (places[column] >= 0) {
        read.add(all.column(places[column]));
      } else if (decoded != null && wanted.origin() == ScanColumn.Origin.FIELD) {
        read.add(decoded.column(documents().column(wanted)));
      } else {
        read.add(Column.ofNulls(wanted.field().type(), all.size()));
      }
    }
    Batch batch = all.withRows(new Rows(all.size(), read));
    List<RowNotice> late = input.usesTime() ? arrival.late() : List.of();
    if (late.isEmpty() && faults.isEmpty()) {
      return batch;
    }
    BitSet kept = new BitSet();
    kept.set(0, all.size());
    IntFunction<String> payloads = row -> show(arrival, row);
    Batch marked =
        RowNotice.markLate(
            batch,
            late,
            notice -> () -> report(notice.row(), Problem.Kind.LATE, notice::reason, payloads));
    for (RowNotice notice : late) {
      if (!marked.isLate(notice.row())) {
        drop(kept, notice.row(), Problem.Kind.LATE, notice::reason, payloads);
      }
    }
    faults.forEach(
        fault -> drop(kept, fault.row(), Problem.Kind.ROW_ERROR, fault::reason, payloads));
    if (kept.cardinality() == all.size()) {
      return marked;
    }
    return kept.isEmpty() ? null : marked.select(kept.stream().toArray(), kept.cardinality());
  }

  /** A row's message, or else what is stored of it. */
  public String show(Arrival arrival, int row) {
    String sent = arrival.payloads() == null ? null : arrival.payloads().apply(row);
    if (sent != null) {
      return sent;
    }
    Rows rows = requireNonNull(arrival.batch()).rows();
    if (arrival.columns().get(0).origin() == ScanColumn.Origin.DOCUMENT
        && rows.column(0).box(row, DataType.STRING) instanceof String document) {
      return Excerpts.of(document.getBytes(StandardCharsets.UTF_8));
    }
    String values =
        RowEvents.show(rows, row, arrival.columns().stream().map(ScanColumn::field).toList());
    return stream == null || stream.binding().isMemory() ? values : "stored as " + values;
  }

  /** Only a column that was added after an event came is NULL in it. */
  private void requireAddedLater(ScanColumn missing, List<ScanColumn> stored, long time) {
    List<Field> declared = stream == null ? schema().columns() : stream.schema().columns();
    for (ScanColumn kept : stored) {
      if (kept.label().equals(missing.label())
          || (missing.origin() == ScanColumn.Origin.FIELD
              && kept.origin() == ScanColumn.Origin.FIELD
              && declared.stream().noneMatch(field -> field.name().equals(kept.label())))) {
        throw new SluiceException(
            ErrorCode.STORAGE_FAILED,
            "The column %s of %s cannot be read from the events that arrived at %s, which were stored with the column %s. Put back the definition or schema that it had then, or drop it and create it again"
                .formatted(
                    missing.field(),
                    schema().displayName(),
                    Instant.ofEpochMilli(time),
                    kept.field()));
      }
    }
  }

  /** A journal keeps only the whole document of a schemaless event. */
  private boolean lacksFields() {
    for (int column = 0; column < places.length; column++) {
      if (places[column] < 0 && columns.get(column).origin() == ScanColumn.Origin.FIELD) {
        return schema().isSchemaless();
      }
    }
    return false;
  }

  private DocumentFields documents() {
    if (documents == null) {
      documents = new DocumentFields(requireNonNull(stream), input.scan());
    }
    return documents;
  }

  private boolean reads(FieldFault fault) {
    int column = Ints.indexOf(places, fault.path().get(0));
    if (column < 0 || schema().isSchemaless()) {
      return column >= 0;
    }
    List<Integer> path = new ArrayList<>(fault.path());
    path.set(0, schema().columns().indexOf(columns.get(column).field()));
    return input.scan().selection().reads(path);
  }

  private void drop(
      BitSet kept,
      int row,
      Problem.Kind kind,
      Supplier<String> reason,
      IntFunction<String> payloads) {
    if (kept.get(row)) {
      kept.clear(row);
      report(row, kind, reason, payloads);
    }
  }

  private void report(
      int row, Problem.Kind kind, Supplier<String> reason, IntFunction<String> payloads) {
    problems.accept(new Problem(kind, schema().displayName(), reason, () -> payloads.apply(row)));
  }

  private StreamSchema schema() {
    return input.scan().stream();
  }
}
