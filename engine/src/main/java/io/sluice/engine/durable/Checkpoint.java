package io.sluice.engine.durable;

import io.sluice.core.batch.Batch;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.engine.circuit.CircuitTables;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.planner.plan.ReplayBounds;
import io.sluice.storage.Storage;
import io.sluice.storage.table.SavedSegments;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Where a view or a standing query is in its journals, and its state there.
 *
 * @param inputs one for each input of the circuit
 * @param changes for a view, where the journal of its own changes ended, if it had one
 * @param state empty for a circuit that has seen nothing, which fits any plan
 * @param tables those of the state, by their ids. They and the first rows are closed with it.
 * @param isDraft whether it was saved before the query began, and so lacks the inputs that are new
 */
public record Checkpoint(
    CircuitLayout layout,
    List<Input> inputs,
    Optional<Mark> changes,
    List<byte[]> state,
    Map<String, TableSnapshot> tables,
    Written written,
    boolean isDraft)
    implements AutoCloseable {
  private static final int FORMAT = 2;

  /** For a query that may have written rows of any entry so far. */
  public Checkpoint(
      CircuitLayout layout,
      List<Input> inputs,
      Optional<Mark> changes,
      List<byte[]> state,
      Map<String, TableSnapshot> tables) {
    this(
        layout,
        inputs,
        changes,
        state,
        tables,
        new Written(Long.MIN_VALUE, lastEntryOf(inputs.stream().map(Input::mark).toList())),
        false);
  }

  /** For a query that is to begin with no state, at these places in those inputs that have one. */
  static Checkpoint draft(CircuitLayout layout, List<Input> inputs, Written written) {
    return draft(layout, inputs, written, Map.of());
  }

  /** The tables have the keys that its sink has from earlier definitions. */
  static Checkpoint draft(
      CircuitLayout layout,
      List<Input> inputs,
      Written written,
      Map<String, TableSnapshot> sinkKeys) {
    return new Checkpoint(layout, inputs, Optional.empty(), List.of(), sinkKeys, written, true);
  }

  /**
   * A position in a journal.
   *
   * @param identity tells the journals apart that one view has had; empty for a stream's
   * @param stored whether the journal lasts as long as the checkpoint
   */
  public record Mark(String journal, String identity, boolean stored, LogPosition position) {
    static Mark of(Hold hold, boolean ofView) {
      Journal journal = hold.journal();
      return new Mark(
          journal.name(),
          ofView ? journal.head().identity() : "",
          journal.lastsAsCheckpointsDo(),
          hold.position());
    }

    /** Nothing if it is in another journal, or that no longer reaches back to it. */
    Optional<Hold> holdIn(Journal present) {
      if (!stored) {
        return Optional.of(present.holdLast(Long.MAX_VALUE));
      }
      return identity.isEmpty() || identity.equals(present.head().identity())
          ? present.hold(position)
          : Optional.empty();
    }

    void write(StateWriter state) {
      state.writeText(journal);
      state.writeText(identity);
      state.writeBoolean(stored);
      position.write(state);
    }

    static Mark read(StateReader state) {
      return new Mark(
          state.readText(), state.readText(), state.readBoolean(), LogPosition.read(state));
    }
  }

  /**
   * Where an input is, and what comes before that and is not yet taken.
   *
   * @param firstRows the rows that a view had when the query began
   * @param queued changes of a view that count as the entry at the mark, and that no journal has
   */
  public record Input(
      Mark mark, Optional<ViewRows> firstRows, Optional<Batch> queued, ReplayBounds replay) {
    public Input(Mark mark, Optional<ViewRows> firstRows, Optional<Batch> queued) {
      this(mark, firstRows, queued, ReplayBounds.NONE);
    }

    public Input(Mark mark) {
      this(mark, Optional.empty(), Optional.empty());
    }
  }

  static long lastEntryOf(List<Mark> marks) {
    return marks.stream().mapToLong(mark -> mark.position().after()).max().orElse(0);
  }

  /** Whether some parts have the format of this release. */
  public static boolean isCurrent(List<byte[]> parts) {
    return new StateReader(parts).readInt() == FORMAT;
  }

  /** Where the inputs of a current one are. It reads no segment. */
  static List<Mark> marks(List<byte[]> parts) {
    StateReader header = new StateReader(parts);
    var unusedFormat = header.readInt();
    return readMarks(header);
  }

  /**
   * Writes it to storage, with its segments, and deletes the owner's others unless they are kept.
   */
  public void save(Storage storage, CatalogEntry owner, long generation, Set<Long> kept) {
    try (SavedSegments segments =
        new SavedSegments(
            storage.segments(), CircuitTables.folder(owner.name().name(), owner.id()), List.of())) {
      List<byte[]> parts = encode(segments);
      storage.checkpoints().save(owner.id(), generation, parts, segments.all(), kept);
    }
  }

  /** Reads the parts of a current one. Throws if a segment that it needs now is damaged. */
  static Checkpoint load(Storage storage, CatalogEntry owner, long generation, List<byte[]> parts) {
    List<TableSnapshot> opened = new ArrayList<>();
    try (SavedSegments segments =
        new SavedSegments(
            storage.segments(),
            CircuitTables.folder(owner.name().name(), owner.id()),
            storage.checkpoints().segments(owner.id(), generation))) {
      StateReader header = new StateReader(parts);
      return decode(
          parts,
          header,
          () -> {
            TableSnapshot table = TableSnapshot.read(header, segments);
            opened.add(table);
            return table;
          });
    } catch (RuntimeException e) {
      opened.forEach(TableSnapshot::close);
      throw e;
    }
  }

  /** Whether the first rows of an input keep files of their view. */
  boolean startsFromSegments() {
    return inputs.stream()
        .flatMap(input -> input.firstRows.stream())
        .anyMatch(rows -> rows.table().hasSegments());
  }

  /** As it would be if its places in the journals of its views were lost. */
  Checkpoint withoutFirstRows() {
    return new Checkpoint(
        layout,
        inputs.stream()
            .map(
                input ->
                    input.firstRows.isEmpty()
                        ? input
                        : new Input(new Mark("", "", true, input.mark.position)))
            .toList(),
        changes,
        state,
        tables,
        written,
        isDraft);
  }

  @Override
  public void close() {
    inputs.forEach(input -> input.firstRows.ifPresent(ViewRows::close));
    tables.values().forEach(TableSnapshot::close);
  }

  /** The parts that describe it, and then those of the state. */
  private List<byte[]> encode(SavedSegments segments) {
    StateWriter header = new StateWriter();
    header.writeInt(FORMAT);
    header.writeInt(inputs.size());
    inputs.forEach(input -> input.mark.write(header));
    layout.write(header);
    for (Input input : inputs) {
      header.writeBoolean(input.firstRows.isPresent());
      input.firstRows.ifPresent(
          rows -> {
            rows.table().write(header, segments);
            header.writeLong(rows.cti());
            header.writeBoolean(rows.ended());
          });
      header.writeBoolean(input.queued.isPresent());
      input.queued.ifPresent(rows -> BatchCodec.writeChanges(rows, header));
      input.replay.write(header);
    }
    header.writeBoolean(changes.isPresent());
    changes.ifPresent(mark -> mark.write(header));
    header.writeInt(tables.size());
    tables.forEach(
        (id, table) -> {
          header.writeText(id);
          table.write(header, segments);
        });
    header.writeLong(written.skipThrough());
    header.writeLong(written.last());
    header.writeBoolean(isDraft);
    header.writeInt(state.size());
    return Stream.concat(header.toParts().stream(), state.stream()).toList();
  }

  private static Checkpoint decode(
      List<byte[]> parts, StateReader header, Supplier<TableSnapshot> nextTable) {
    var unusedFormat = header.readInt();
    List<Mark> marks = readMarks(header);
    CircuitLayout layout = CircuitLayout.read(header);
    List<Input> inputs = new ArrayList<>();
    for (Mark mark : marks) {
      inputs.add(
          new Input(
              mark,
              header.readBoolean()
                  ? Optional.of(
                      new ViewRows(nextTable.get(), header.readLong(), header.readBoolean()))
                  : Optional.empty(),
              header.readBoolean() ? Optional.of(BatchCodec.readChanges(header)) : Optional.empty(),
              ReplayBounds.read(header)));
    }
    Optional<Mark> changes =
        header.readBoolean() ? Optional.of(Mark.read(header)) : Optional.empty();
    Map<String, TableSnapshot> tables = new HashMap<>();
    for (int left = header.readInt(); left > 0; left--) {
      tables.put(header.readText(), nextTable.get());
    }
    Written written = new Written(header.readLong(), header.readLong());
    boolean isDraft = header.readBoolean();
    return new Checkpoint(
        layout,
        inputs,
        changes,
        parts.subList(parts.size() - header.readInt(), parts.size()),
        tables,
        written,
        isDraft);
  }

  private static List<Mark> readMarks(StateReader header) {
    return Stream.generate(() -> Mark.read(header)).limit(header.readInt()).toList();
  }
}
