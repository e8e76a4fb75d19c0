package io.sluice.core.layout;

import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the saved bytes of an operator depend on. Operators that run the same logic in different
 * ways have the same descriptor, and read each other's bytes.
 *
 * @param id its kind and what it reads, such as {@code grouping(union(a, b))}
 * @param kind a name that never changes
 * @param version raised when the bytes change. An operator reads all the versions up to its own.
 * @param parts the structure of the state, under names that users are shown
 */
public record StateDescriptor(String id, String kind, int version, Map<String, String> parts)
    implements Serializable {
  public StateDescriptor {
    parts = Collections.unmodifiableMap(new LinkedHashMap<>(parts));
  }

  public static Builder of(String kind, int version, List<Lineage> inputs) {
    return new Builder(kind, version, inputs);
  }

  /** Collects the parts of an operator's state, and gives the lineage of its output. */
  public static final class Builder {
    private final String kind;
    private final int version;
    private final List<Lineage> inputs;
    private final Map<String, List<@Nullable Object>> values = new LinkedHashMap<>();

    private Builder(String kind, int version, List<Lineage> inputs) {
      this.kind = kind;
      this.version = version;
      this.inputs = inputs;
    }

    /** The values are numbers, flags, names, enum constants, types, columns, or lists of them. */
    public Builder with(String part, @Nullable Object... partValues) {
      values.put(part, Arrays.asList(partValues));
      return this;
    }

    /** For an operator whose parts say what each column of its output is. */
    public Lineage giving(List<Field> output) {
      return build(
          IntStream.range(0, output.size())
              .mapToObj(column -> ColumnLineage.of(output.get(column).type(), "#" + column))
              .toList(),
          input -> input.columns().stream().map(ColumnLineage::withoutComputation).toList());
    }

    /** For an operator whose output may change in ways that its state does not depend on. */
    public Lineage passing(List<ColumnLineage> output) {
      return build(output, input -> List.of());
    }

    private Lineage build(List<ColumnLineage> output, Function<Lineage, List<?>> held) {
      guardAgainstSwaps(held);
      List<ColumnLineage> named = columnsIn(List.copyOf(values.values())).toList();
      Map<ColumnLineage, Set<ColumnLineage>> alike =
          named.stream()
              .collect(
                  Collectors.groupingBy(ColumnLineage::withoutComputation, Collectors.toSet()));
      Predicate<ColumnLineage> ambiguous =
          column -> alike.getOrDefault(column.withoutComputation(), Set.of()).size() > 1;
      Map<String, String> parts = new LinkedHashMap<>();
      values.forEach((part, value) -> parts.put(part, CanonicalText.spell(value, ambiguous)));

      String id =
          inputs.stream().map(Lineage::id).collect(Collectors.joining(", ", kind + "(", ")"));
      List<StateDescriptor> states = new ArrayList<>();
      states.add(new StateDescriptor(id, kind, version, parts));
      inputs.forEach(input -> states.addAll(input.states()));
      List<String> below = inputs.stream().flatMap(input -> input.computations().stream()).toList();
      return new Lineage(id, output, states, below).filteredBy(named);
    }

    /**
     * Two inputs with state or held columns that are alike, as in a self-join, could change places
     * unnoticed. So there, and only there, filters and computations are a part of the description.
     */
    private void guardAgainstSwaps(Function<Lineage, List<?>> held) {
      List<String> order = new ArrayList<>();
      Map<List<?>, List<Lineage>> alike = new LinkedHashMap<>();
      for (Lineage input : inputs) {
        if (!input.states().isEmpty() || !held.apply(input).isEmpty()) {
          alike
              .computeIfAbsent(
                  List.of(input.id(), input.states(), held.apply(input)), key -> new ArrayList<>())
              .add(input);
        }
      }
      for (List<Lineage> same : alike.values()) {
        List<String> digests =
            same.stream().map(input -> CanonicalText.digest(input.computations())).toList();
        order.addAll(Set.copyOf(digests).size() > 1 ? digests : List.of());
      }
      if (!order.isEmpty()) {
        with("filters of like inputs", order);
      }
    }

    private static Stream<ColumnLineage> columnsIn(@Nullable Object value) {
      if (value instanceof List<?> list) {
        return list.stream().flatMap(Builder::columnsIn);
      }
      return value instanceof ColumnLineage column ? Stream.of(column) : Stream.empty();
    }
  }
}
