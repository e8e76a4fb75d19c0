package io.sluice.engine.format1;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.InputCtis;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.engine.circuit.CircuitTables;
import io.sluice.engine.circuit.RowDifference;
import io.sluice.engine.circuit.ViewLayout;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.durable.Checkpoint;
import io.sluice.engine.journal.LogPosition;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.format1.Format1Operators;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The state of a view or a standing query, read from a checkpoint of format 1. A query that read a
 * view ran a copy of it, whose state came after its own.
 */
final class Format1Circuit {
  /** A checkpoint of format 1. Its state is empty for a circuit that had seen nothing. */
  record Saved(List<Checkpoint.Mark> marks, List<byte[]> state) {
    static Saved decode(List<byte[]> parts) {
      StateReader header = new StateReader(parts.get(0));
      // A hash of the plan's display text, which says nothing about today's plan.
      var unusedFingerprint = header.readValue();
      List<Checkpoint.Mark> marks = new ArrayList<>();
      for (int left = header.readInt(); left > 0; left--) {
        marks.add(
            new Checkpoint.Mark(
                Format1Tables.text(header),
                "",
                header.readBoolean(),
                new LogPosition(header.readLong(), header.readLong())));
      }
      return new Saved(marks, parts.subList(1, parts.size()));
    }
  }

  private record Row(List<?> values, long time) {}

  final Blueprint blueprint;

  /** Those of its own scans of streams. */
  final List<Checkpoint.Mark> marks = new ArrayList<>();

  /** One for each scan of a view, in the order of the plan. */
  final List<Format1Circuit> copies = new ArrayList<>();

  final boolean started;
  private final StateWriter state = new StateWriter();
  private final StateLayout operators;
  private final List<Row> rows = new ArrayList<>();
  private final Map<String, TableSnapshot> tables = new HashMap<>();

  /** Reads its state, and takes its marks and those of its copies. */
  Format1Circuit(
      Blueprint blueprint, Catalog catalog, StateReader old, Iterator<Checkpoint.Mark> allMarks) {
    this.blueprint = blueprint;
    Plan plan = blueprint.plan();
    started = old.readBoolean();
    state.writeBoolean(started);
    boolean ended = true;
    for (PlanNode.Scan scan : plan.everyScan().toList()) {
      state.writeValue(scan.stream().displayName());
      long cti = old.readLong();
      boolean inputEnded = old.readBoolean();
      // Once for the operators, and once as the input's own.
      for (int copy = 0; copy < 2; copy++) {
        state.writeLong(cti);
        state.writeBoolean(inputEnded);
      }
      InputCtis.Input time = new InputCtis().add(TimePolicy.PROCESSING_TIME);
      time.advance(cti);
      if (inputEnded) {
        time.end();
      }
      time.write(state);
      ended &= inputEnded;
    }
    operators =
        ended ? StateLayout.of(plan.root()) : Format1Operators.convert(plan.root(), old, state);
    if (blueprint.kept().isPresent()) {
      for (int left = old.readInt(); left > 0; left--) {
        rows.add(new Row(old.readList(), old.readLong()));
      }
      write(
          CircuitTables.ROWS,
          ViewLayout.of(blueprint),
          rows,
          IntStream.range(0, plan.columns().size()).toArray());
    }
    for (PlanNode.Scan scan : plan.everyScan().toList()) {
      String id = CircuitTables.ofInput(marks.size() + copies.size());
      if (scan.stream().kind() != StreamSchema.Kind.VIEW) {
        marks.add(allMarks.next());
        continue;
      }
      Durable view = (Durable) catalog.require(ObjectName.stream(scan.stream().name())).working();
      Format1Circuit copy = new Format1Circuit(view.blueprint(), catalog, old, allMarks);
      copies.add(copy);
      Circuit.keptColumns(blueprint, scan)
          .ifPresent(
              columns ->
                  write(
                      id,
                      ViewLayout.ofCopy(columns),
                      started ? copy.rows : List.of(),
                      columns.stream().mapToInt(view.columns()::indexOf).toArray()));
    }
  }

  /** The number of the last entry that it has worked through. */
  long position() {
    return allMarks()
        .filter(Checkpoint.Mark::stored)
        .mapToLong(mark -> mark.position().after())
        .max()
        .orElse(0);
  }

  /** Its marks and those of its copies. */
  Stream<Checkpoint.Mark> allMarks() {
    return Stream.concat(marks.stream(), copies.stream().flatMap(Format1Circuit::allMarks));
  }

  boolean hasOperatorState() {
    return !operators.states().isEmpty();
  }

  /**
   * The update that leads from the rows of another state of this view to those of this one.
   *
   * @param byTime whether rows of the same time are the same row, whatever their values
   */
  Optional<Batch> updateFrom(Format1Circuit earlier, boolean byTime) {
    List<Row> before = earlier.rows;
    RowDifference difference = new RowDifference(blueprint.plan().columns());
    difference.add(batchOf(byTime ? unmatched(rows, before) : rows));
    // The rows that a view's RETAIN has removed were its oldest.
    difference.subtract(batchOf(byTime ? unmatched(Lists.reverse(before), rows) : before));
    return difference.toUpdate();
  }

  private static List<Row> unmatched(List<Row> some, List<Row> others) {
    Multiset<Long> times = HashMultiset.create(Lists.transform(others, Row::time));
    return some.stream().filter(row -> !times.remove(row.time)).toList();
  }

  private Batch batchOf(List<Row> some) {
    return new Batch(
        Rows.of(blueprint.plan().columns(), Lists.transform(some, Row::values)),
        new long[some.size()]);
  }

  Checkpoint toCheckpoint(List<Checkpoint.Input> ofViews, Optional<Checkpoint.Mark> changes) {
    return new Checkpoint(
        CircuitLayout.of(blueprint, operators),
        Stream.concat(marks.stream().map(Checkpoint.Input::new), ofViews.stream()).toList(),
        changes,
        state.toParts(),
        tables);
  }

  /** Its rows, for a reader that has yet to begin. */
  ViewRows firstRows() {
    return new ViewRows(requireNonNull(tables.get(CircuitTables.ROWS)), TimeGate.NO_CTI, false);
  }

  /** The tables have no segments, so nothing needs to close them. */
  private void write(String id, ViewLayout layout, List<Row> kept, int[] columns) {
    Rows values =
        Rows.of(
            layout.columns(),
            Lists.transform(
                kept, row -> Arrays.stream(columns).mapToObj(row.values::get).toList()));
    tables.put(
        id, layout.save(new Batch(values, kept.stream().mapToLong(Row::time).toArray()), state));
  }
}
