package io.sluice.planner.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.sluice.core.layout.CanonicalText;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * What a plan saves. Filters, projections and labels are no part of it, so plans that have the same
 * layout need not give the same rows.
 *
 * @param states those of the operators, each before those that feed it, and then the shared clocks
 */
public record StateLayout(List<StateDescriptor> states) implements Serializable {
  public StateLayout {
    states = List.copyOf(states);
  }

  /** Of the root of a {@link Stage}, only what that stage saves. */
  public static StateLayout of(PlanNode root) {
    List<StateDescriptor> operators = new ArrayList<>();
    List<StateDescriptor> clocks = new ArrayList<>();
    trace(root, operators, clocks);
    Map<String, Integer> uses = new HashMap<>();
    List<StateDescriptor> states = new ArrayList<>();
    for (StateDescriptor state : Iterables.concat(operators, clocks)) {
      int use = uses.merge(state.id(), 1, Integer::sum);
      String id = use == 1 ? state.id() : state.id() + "#" + use;
      states.add(new StateDescriptor(id, state.kind(), state.version(), state.parts()));
    }
    return new StateLayout(states);
  }

  /** Why this plan cannot take over the saved state; empty if it can. */
  public Optional<String> misfit(StateLayout saved) {
    Map<String, StateDescriptor> unmatched = new LinkedHashMap<>();
    saved.states.forEach(state -> unmatched.put(state.id(), state));
    for (StateDescriptor state : states) {
      StateDescriptor before = unmatched.remove(state.id());
      if (before == null) {
        return Optional.of("no state was saved for the operator " + state.id());
      }
      if (before.version() > state.version()) {
        return Optional.of(
            "the state of the operator %s has version %d, and this release reads up to version %d"
                .formatted(state.id(), before.version(), state.version()));
      }
      for (String part : Sets.union(state.parts().keySet(), before.parts().keySet())) {
        if (!Objects.equals(state.parts().get(part), before.parts().get(part))) {
          return Optional.of("the operator %s has changed its %s".formatted(state.id(), part));
        }
      }
    }
    return unmatched.keySet().stream()
        .findFirst()
        .map(id -> "the query no longer has the operator " + id);
  }

  public void write(StateWriter out) {
    out.writeInt(states.size());
    for (StateDescriptor state : states) {
      out.writeText(state.id());
      out.writeText(state.kind());
      out.writeInt(state.version());
      out.writeValue(state.parts());
    }
  }

  public static StateLayout read(StateReader in) {
    List<StateDescriptor> states = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      String id = in.readText();
      String kind = in.readText();
      int version = in.readInt();
      Map<String, String> parts = new LinkedHashMap<>();
      ((Map<?, ?>) requireNonNull(in.readValue()))
          .forEach((part, value) -> parts.put((String) part, (String) value));
      states.add(new StateDescriptor(id, kind, version, parts));
    }
    return new StateLayout(states);
  }

  /** Equal for layouts that differ at most in their versions. */
  public String digest() {
    return CanonicalText.digest(
        states.stream()
            .map(state -> CanonicalText.digest(state.id(), state.parts()))
            .sorted()
            .toList());
  }

  /** Writes what {@link #digest} leaves out, which is short enough to go with each shard. */
  public void writeVersions(StateWriter out) {
    out.writeInt(states.size());
    for (StateDescriptor state : states) {
      out.writeText(state.id());
      out.writeInt(state.version());
    }
  }

  /** The saved layout, for one that is known to have this one's digest. */
  StateLayout readVersions(StateReader in) {
    List<StateDescriptor> saved = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      String id = in.readText();
      StateDescriptor own =
          states.stream()
              .filter(state -> state.id().equals(id))
              .findAny()
              .orElse(new StateDescriptor(id, "", 0, Map.of()));
      saved.add(new StateDescriptor(id, own.kind(), in.readInt(), own.parts()));
    }
    return new StateLayout(saved);
  }

  /** Adds the states at and below the node to the two lists. */
  private static Lineage trace(
      PlanNode node, List<StateDescriptor> operators, List<StateDescriptor> clocks) {
    if (node instanceof PlanNode.Scan scan) {
      return new Lineage(
          scan.stream().displayName(), scan.columns().stream().map(ScanColumn::lineage).toList());
    }
    if (node instanceof PlanNode.Values values) {
      List<ColumnLineage> columns = new ArrayList<>();
      for (Field field : values.fields()) {
        columns.add(ColumnLineage.of(field.type(), "#" + columns.size()));
      }
      return new Lineage("values()", columns);
    }
    if (!(node instanceof PlanNode.Step step)) {
      return trace(node.inputs().get(0), new ArrayList<>(), new ArrayList<>());
    }
    int place = operators.size();
    boolean hasClock = SharedClock.isNeededBy(step);
    List<Lineage> inputs = new ArrayList<>();
    for (PlanNode input : step.inputs()) {
      inputs.add(trace(input, operators, hasClock ? new ArrayList<>() : clocks));
    }
    Lineage output = step.operator().describe(inputs);
    int below = inputs.stream().mapToInt(input -> input.states().size()).sum();
    operators.addAll(place, output.states().subList(0, output.states().size() - below));
    if (hasClock) {
      clocks.add(SharedClock.describe(output));
    }
    return output;
  }
}
