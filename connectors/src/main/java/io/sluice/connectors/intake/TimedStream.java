package io.sluice.connectors.intake;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.TimeFormula;
import io.sluice.core.time.TimePolicy;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stream as its time gate sees it.
 *
 * @param timeFields those that hold an event's start and its end, as far as it has them
 * @param formulas by name, for those of them that are computed
 */
public record TimedStream(
    String name,
    StreamBinding binding,
    TimePolicy time,
    List<String> timeFields,
    Map<String, TimeFormula> formulas) {

  /** A start edge has no end, so in a stream of edges that field may be missing. */
  public static StreamBinding forModel(
      StreamBinding declared, TimePolicy time, @Nullable String endField) {
    return time.eventModel() == EventModel.EDGE
        ? declared.withOptionalColumn(
            declared.columns().stream().map(Field::name).toList().indexOf(endField))
        : declared;
  }

  public boolean hasEdges() {
    return time.eventModel() == EventModel.EDGE;
  }

  /** The columns that a decoder makes for the request, before any document and metadata. */
  List<Field> fields(DecodeRequest request) {
    return binding.isSchemaless()
        ? request.names().stream().map(name -> new Field(name, DataType.ANY)).toList()
        : binding.columns();
  }
}
