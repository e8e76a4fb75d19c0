package io.sluice.core.layout;

import java.util.List;
import java.util.stream.Stream;

/**
 * Where the rows at one place in a plan come from.
 *
 * @param id that of the nearest stateful operator below, or else the name of the stream
 * @param states those of all the operators below, each before those that feed it
 * @param computations digests of the filters below, and of the columns that the states hold. They
 *     only tell apart two inputs of an operator that are alike in all else.
 */
public record Lineage(
    String id,
    List<ColumnLineage> columns,
    List<StateDescriptor> states,
    List<String> computations) {
  public Lineage {
    computations = computations.stream().distinct().sorted().toList();
  }

  /** The rows of a stream. */
  public Lineage(String stream, List<ColumnLineage> columns) {
    this(stream, columns, List.of(), List.of());
  }

  public List<ColumnLineage> columns(List<Integer> numbers) {
    return numbers.stream().map(columns::get).toList();
  }

  public Lineage withColumns(List<ColumnLineage> newColumns) {
    return new Lineage(id, newColumns, states, computations);
  }

  public Lineage filteredBy(List<ColumnLineage> conditions) {
    Stream<String> added = conditions.stream().map(ColumnLineage::computation);
    return new Lineage(id, columns, states, Stream.concat(computations.stream(), added).toList());
  }
}
