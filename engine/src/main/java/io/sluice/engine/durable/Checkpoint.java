package io.sluice.engine.durable;

import io.sluice.core.batch.Batch;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a view or a standing query is in its journals, and its state there.
 *
 * @param inputs one for each input of the circuit
 * @param changes for a view, where the journal of its own changes ended, if it had one
 * @param state empty for a circuit that has seen nothing, which fits any plan
 */
public record Checkpoint(
    CircuitLayout layout, List<Input> inputs, Optional<Mark> changes, List<byte[]> state) {
  private static final int FORMAT = 2;

  /**
   * A position in a journal.
   *
   * @param identity tells the journals apart that one view has had; empty for a stream's
   * @param stored whether the journal outlives the process
   */
  public record Mark(String journal, String identity, boolean stored, LogPosition position) {
    static Mark of(Hold hold, boolean ofView) {
      Journal journal = hold.journal();
      return new Mark(
          journal.name(),
          ofView ? journal.head().identity() : "",
          journal.isStored(),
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
  public record Input(Mark mark, List<Batch> firstRows, Optional<Batch> queued) {
    public Input(Mark mark) {
      this(mark, List.of(), Optional.empty());
    }
  }

  /** The parts that describe it, and then those of the state. */
  public List<byte[]> encode() {
    StateWriter header = new StateWriter();
    header.writeInt(FORMAT);
    layout.write(header);
    header.writeInt(inputs.size());
    for (Input input : inputs) {
      input.mark.write(header);
      header.writeInt(input.firstRows.size());
      input.firstRows.forEach(rows -> BatchCodec.writeChanges(rows, header));
      header.writeBoolean(input.queued.isPresent());
      input.queued.ifPresent(rows -> BatchCodec.writeChanges(rows, header));
    }
    header.writeBoolean(changes.isPresent());
    changes.ifPresent(mark -> mark.write(header));
    header.writeInt(state.size());

    return Stream.concat(header.toParts().stream(), state.stream()).toList();
  }

  /** Nothing if it has another format. */
  public static Optional<Checkpoint> decode(List<byte[]> parts) {
    StateReader header = new StateReader(parts);
    if (header.readInt() != FORMAT) {
      return Optional.empty();
    }
    CircuitLayout layout = CircuitLayout.read(header);
    List<Input> inputs = new ArrayList<>();
    for (int left = header.readInt(); left > 0; left--) {
      Mark mark = Mark.read(header);
      inputs.add(
          new Input(
              mark,
              Stream.generate(() -> BatchCodec.readChanges(header))
                  .limit(header.readInt())
                  .toList(),
              header.readBoolean()
                  ? Optional.of(BatchCodec.readChanges(header))
                  : Optional.empty()));
    }
    Optional<Mark> changes =
        header.readBoolean() ? Optional.of(Mark.read(header)) : Optional.empty();
    return Optional.of(
        new Checkpoint(
            layout, inputs, changes, parts.subList(parts.size() - header.readInt(), parts.size())));
  }
}
