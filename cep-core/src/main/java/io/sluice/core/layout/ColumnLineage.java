package io.sluice.core.layout;

import io.sluice.core.spi.DataType;
import java.util.Collection;
import java.util.List;

/**
 * What a column holds, in terms that no label and no position is a part of.
 *
 * @param sources what it is computed from, in ascending order: fields of a stream, or results of
 *     the stateful operator below
 * @param computation a digest of how it is computed. A planner may change that, so it only tells
 *     apart columns that have the same type and sources.
 */
public record ColumnLineage(DataType type, List<String> sources, String computation) {
  public ColumnLineage {
    sources = sources.stream().distinct().sorted().toList();
  }

  public static ColumnLineage of(DataType type, String source) {
    return new ColumnLineage(type, List.of(source), CanonicalText.digest(source));
  }

  /** The result of an operation on some columns, in the order given. */
  public static ColumnLineage of(
      DataType type, String operation, Collection<ColumnLineage> operands) {
    return new ColumnLineage(
        type,
        operands.stream().flatMap(operand -> operand.sources.stream()).toList(),
        CanonicalText.digest(
            operation, operands.stream().map(ColumnLineage::computation).toList()));
  }

  /** A named part of this column's values, such as a field of a STRUCT. */
  public ColumnLineage part(DataType partType, String name) {
    return new ColumnLineage(
        partType,
        sources.stream().map(source -> source + "." + name).toList(),
        CanonicalText.digest(computation, name));
  }

  /** Equal for the columns that only their computation tells apart. */
  ColumnLineage withoutComputation() {
    return new ColumnLineage(type, sources, "");
  }
}
