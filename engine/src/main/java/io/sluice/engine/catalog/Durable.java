package io.sluice.engine.catalog;

import com.google.common.collect.Streams;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.spi.SinkType;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.core.spi.Field;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.plan.PlanMeaning;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A materialized view or a standing query: a query that runs with no client.
 *
 * @param target for a standing query, the sink, memory stream or stored table that it writes to;
 *     for a subscription, which runs as one, itself
 * @param cluster absent if it runs in the gateway
 */
public record Durable(
    Blueprint blueprint, Optional<ObjectName> target, Optional<ClusterPlan> cluster) {
  /** Whether the two give the same rows, whatever they call their columns. */
  boolean meansTheSameAs(Durable other) {
    return PlanMeaning.of(blueprint.plan()).equals(PlanMeaning.of(other.blueprint.plan()))
        && misfit(other).isEmpty();
  }

  /** Why it cannot take over all the state of an earlier definition that has the same inputs. */
  public Optional<String> misfit(Durable earlier) {
    Optional<String> misfit =
        cluster.isPresent() && earlier.cluster.isPresent()
            ? cluster.get().stages().layout().misfit(earlier.cluster.get().stages().layout())
            : Optional.empty();
    return misfit
        .or(() -> layout().misfit(earlier.layout()))
        .or(
            () ->
                PlanMeaning.ofRetractableState(blueprint.plan())
                        .equals(PlanMeaning.ofRetractableState(earlier.blueprint.plan()))
                    ? Optional.empty()
                    : Optional.of(
                        "rows that it holds would leave with other values than they entered with"));
  }

  /** A running lookup reads a table's columns by position, so only more at the end do no harm. */
  boolean readsTablesAs(Durable running) {
    return Streams.zip(
            running.tableColumns(),
            tableColumns(),
            (before, after) -> Collections.indexOfSubList(after, before) == 0)
        .allMatch(fits -> fits);
  }

  public CircuitLayout layout() {
    return CircuitLayout.of(blueprint, StateLayout.of(blueprint.plan().root()));
  }

  /** The streams and views that it scans. */
  public Set<ObjectName> inputs() {
    return Catalog.userStreams(blueprint.plan().everyScan().map(PlanNode.Scan::stream).toList());
  }

  private Stream<List<Field>> tableColumns() {
    return blueprint
        .plan()
        .operators()
        .filter(LookupSpec.class::isInstance)
        .map(lookup -> ((LookupSpec) lookup).join().right());
  }

  /** Whether it cuts windows from a view, or is a view that may pass another's time on. */
  public boolean usesTimeOfViews() {
    return blueprint.plan().streams().stream()
            .anyMatch(named -> named.view() != null || named.query() != null)
        && blueprint
            .plan()
            .root()
            .drivingScans()
            .map(PlanNode.Scan::stream)
            .anyMatch(
                read ->
                    read.view() != null
                        && (!read.isRelation()
                            || (target.isEmpty() && !blueprint.plan().time().columns().isEmpty())));
  }

  /**
   * Whether a replay gives each row with the same entry, as it does unless the wall clock gives it.
   */
  public boolean isRepeatable() {
    return !blueprint.plan().has(EmitEverySpec.class);
  }

  public List<Field> columns() {
    return blueprint.plan().columns();
  }

  /** Whether it writes by key to the table that an earlier definition has written by key. */
  public boolean sharesTableWith(Durable earlier, Catalog before, Catalog after) {
    return earlier.writesByKey(before)
        && writesByKey(after)
        && earlier.tableIn(before).equals(tableIn(after));
  }

  /**
   * Whether it has the keys that the earlier one has, with that one's state or from the same
   * events.
   */
  public boolean givesTheKeysOf(Durable earlier, boolean keepsState) {
    return PlanMeaning.ofKeys(blueprint.plan(), blueprint.sinkKey(), keepsState)
        .equals(
            PlanMeaning.ofKeys(earlier.blueprint.plan(), earlier.blueprint.sinkKey(), keepsState));
  }

  /** Whether the rows of the earlier one's state leave its result as they entered that one's. */
  public boolean givesTheValuesOf(Durable earlier) {
    List<Integer> all = IntStream.range(0, columns().size()).boxed().toList();
    return columns().equals(earlier.columns())
        && PlanMeaning.ofKeys(blueprint.plan(), all, true)
            .equals(PlanMeaning.ofKeys(earlier.blueprint.plan(), all, true));
  }

  private List<?> tableIn(Catalog catalog) {
    CatalogEntry entry = catalog.require(target.orElseThrow());
    return entry.definition() instanceof SinkBinding sink
        ? List.of(sink.type(), sink.connection(), sink.options().find(SinkType.DATASOURCE))
        : List.of(entry.id());
  }

  /** Whether its target has a key, so that a row takes the place of an earlier one. */
  public boolean writesByKey(Catalog catalog) {
    return target.filter(name -> isKeyed(catalog.require(name).definition())).isPresent();
  }

  static boolean isKeyed(Object target) {
    return (target instanceof SinkBinding sink && sink.isKeyed())
        || (target instanceof TableSchema table && !table.key().isEmpty());
  }
}
