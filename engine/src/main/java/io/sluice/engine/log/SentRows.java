package io.sluice.engine.log;

import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a memory stream's stored columns.
 *
 * @param later see {@link DecodedBatch#later}
 * @param metadata that of each row, if the stream's source is replaced; or else empty
 */
public record SentRows(Rows rows, @Nullable Rows later, List<? extends List<?>> metadata) {
  public SentRows(Rows rows, @Nullable Rows later) {
    this(rows, later, List.of());
  }

  /** The rows of all parts. Those that lack the last columns have NULL in them. */
  public static SentRows concat(List<Field> fields, List<SentRows> parts) {
    return new SentRows(
        concat(fields, parts, SentRows::rows),
        parts.stream().allMatch(part -> part.later == null)
            ? null
            : concat(fields, parts, part -> Objects.requireNonNullElse(part.later, part.rows)),
        parts.stream().allMatch(part -> part.metadata.isEmpty())
            ? List.of()
            : parts.stream()
                .<List<?>>flatMap(
                    part -> IntStream.range(0, part.rows.size()).mapToObj(part::metadataOf))
                .toList());
  }

  /** A value for each field of the stream's metadata, or none. */
  public List<?> metadataOf(int row) {
    return metadata.isEmpty() ? List.of() : metadata.get(row);
  }

  private static Rows concat(
      List<Field> fields, List<SentRows> parts, Function<SentRows, Rows> reading) {
    return Rows.concat(
        fields, parts.stream().map(reading).map(rows -> widened(rows, fields)).toList());
  }

  private static Rows widened(Rows rows, List<Field> fields) {
    return rows.beside(
        new Rows(
            rows.size(),
            fields.stream()
                .skip(rows.columns().size())
                .map(field -> Column.ofNulls(field.type(), rows.size()))
                .toList()));
  }
}
