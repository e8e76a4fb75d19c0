package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.engine.journal.LogPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a view or a standing query is in its journals, and its state there.
 *
 * @param positions one for each leaf of the circuit
 * @param state empty for a circuit that has seen nothing, which fits any plan
 */
record Checkpoint(String fingerprint, List<Position> positions, List<byte[]> state) {
  /** A place in the named log, or in none that is stored. */
  record Position(String log, boolean stored, LogPosition place) {}

  /** A part that describes it, and then those of the state. */
  List<byte[]> encode() {
    StateWriter writer = new StateWriter();
    writer.writeValue(fingerprint);
    writer.writeInt(positions.size());
    for (Position position : positions) {
      writer.writeValue(position.log);
      writer.writeBoolean(position.stored);
      writer.writeLong(position.place.after());
      writer.writeLong(position.place.event());
    }
    return Stream.concat(Stream.of(writer.toBytes()), state.stream()).toList();
  }

  static Checkpoint decode(List<byte[]> parts) {
    StateReader reader = new StateReader(parts.get(0));
    String fingerprint = (String) requireNonNull(reader.readValue());
    List<Position> positions = new ArrayList<>();
    for (int left = reader.readInt(); left > 0; left--) {
      positions.add(
          new Position(
              (String) requireNonNull(reader.readValue()),
              reader.readBoolean(),
              new LogPosition(reader.readLong(), reader.readLong())));
    }
    return new Checkpoint(fingerprint, positions, parts.subList(1, parts.size()));
  }
}
