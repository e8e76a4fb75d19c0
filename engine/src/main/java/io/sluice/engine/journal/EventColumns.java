package io.sluice.engine.journal;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Where the parts of events are among the columns of a segment. Most segments of a journal have an
 * equal one.
 *
 * @param places one for each of the columns; for the document that of its templates, and for a
 *     STRUCT the first of its own
 * @param marks the places of those that some event has
 * @param faulty the columns in which some value did not fit
 */
public record EventColumns(
    List<ScanColumn> columns,
    List<Integer> places,
    Optional<DocumentShape> documents,
    int timePlace,
    Map<Mark, Integer> marks,
    Set<Integer> faulty) {
  /** What a {@link Batch} says of a row. Stored by name. */
  enum Mark {
    ARRIVAL,
    END,
    CLOSES,
    REMOVAL,
    CONTINUES
  }

  static EventColumns read(StateReader state) {
    List<ScanColumn> columns = new ArrayList<>();
    List<Integer> places = new ArrayList<>();
    Set<Integer> faulty = new HashSet<>();
    for (int left = state.readInt(); left > 0; left--) {
      if (state.readBoolean()) {
        faulty.add(columns.size());
      }
      columns.add(EntryCodec.readColumn(state));
      places.add(state.readInt());
    }
    Map<Mark, Integer> marks = new EnumMap<>(Mark.class);
    for (int left = state.readInt(); left > 0; left--) {
      marks.put(Mark.valueOf(state.readText()), state.readInt());
    }
    Optional<DocumentShape> documents =
        state.readBoolean() ? Optional.of(DocumentShape.read(state)) : Optional.empty();
    return new EventColumns(columns, places, documents, state.readInt(), marks, faulty);
  }

  public boolean hasLifetimes() {
    return marks.containsKey(Mark.END);
  }

  void write(StateWriter state) {
    state.writeInt(columns.size());
    for (int column = 0; column < columns.size(); column++) {
      state.writeBoolean(faulty.contains(column));
      EntryCodec.write(columns.get(column), state);
      state.writeInt(places.get(column));
    }
    state.writeInt(marks.size());
    marks.forEach(
        (mark, place) -> {
          state.writeText(mark.name());
          state.writeInt(place);
        });
    state.writeBoolean(documents.isPresent());
    documents.ifPresent(shape -> shape.write(state));
    state.writeInt(timePlace);
  }
}
