package io.sluice.gateway.catalog;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.StreamBinding;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.TimePolicy;
import io.sluice.planner.catalog.StreamSchema;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A stream that has events of its own, as a derived one does not.
 *
 * @param shared whether all queries read one instance of the source
 */
public record BaseStream(
    StreamSchema schema, StreamBinding binding, TimePolicy time, boolean shared) {
  /** The fields that the time gate reads. */
  public List<String> timeFields() {
    return Stream.of(schema.timeField(), requireNonNull(schema.time()).endField())
        .filter(Objects::nonNull)
        .toList();
  }

  public boolean hasEdges() {
    return time.eventModel() == EventModel.EDGE;
  }

  public String name() {
    return schema.displayName();
  }
}
