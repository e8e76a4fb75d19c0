package io.sluice.gateway.standing;

import static java.util.Objects.requireNonNull;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.gateway.history.Place;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a view or a standing query is in its journals, and its state there. */
final class Checkpoint {
  final String fingerprint;

  /** One for each leaf of the circuit. */
  final List<Position> positions;

  /** Null for a circuit that has seen nothing, which fits any plan. */
  final byte @Nullable [] state;

  /** A place in the named log, or in none that is stored. */
  record Position(String log, boolean stored, Place place) {}

  Checkpoint(String fingerprint, List<Position> positions, byte @Nullable [] state) {
    this.fingerprint = fingerprint;
    this.positions = positions;
    this.state = state;
  }

  byte[] encode() {
    StateWriter writer = new StateWriter();
    writer.writeValue(fingerprint);
    writer.writeInt(positions.size());
    for (Position position : positions) {
      writer.writeValue(position.log);
      writer.writeBoolean(position.stored);
      writer.writeLong(position.place.after());
      writer.writeLong(position.place.event());
    }
    writer.writeBoolean(state != null);
    if (state != null) {
      writer.writeBytes(state);
    }
    return writer.toBytes();
  }

  static Checkpoint decode(byte[] bytes) {
    StateReader reader = new StateReader(bytes);
    String fingerprint = (String) requireNonNull(reader.readValue());
    List<Position> positions = new ArrayList<>();
    for (int left = reader.readInt(); left > 0; left--) {
      positions.add(
          new Position(
              (String) requireNonNull(reader.readValue()),
              reader.readBoolean(),
              new Place(reader.readLong(), reader.readLong())));
    }
    return new Checkpoint(fingerprint, positions, reader.readBoolean() ? reader.readBytes() : null);
  }
}
