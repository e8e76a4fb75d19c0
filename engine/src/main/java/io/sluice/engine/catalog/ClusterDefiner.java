package io.sluice.engine.catalog;

import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.binding.Definitions;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.cluster.JobRunner;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.stage.StagedPlan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks that a standing query can run on a cluster, and cuts its plan into stages. */
final class ClusterDefiner {
  /** What {@code flink-runner} reads, for a message while it is missing. */
  private static final Set<String> REPLAYING_TYPES = Set.of("kafka", "file");

  private final Connectors connectors;
  private final Optional<JobRunner> runner;
  private final boolean hasStore;

  ClusterDefiner(Connectors connectors, Optional<JobRunner> runner, boolean hasStore) {
    this.connectors = connectors;
    this.runner = runner;
    this.hasStore = hasStore;
  }

  /**
   * The refusal names every obstacle, so that they are not met one by one. With connectors replaced
   * the query is only checked, and runs in the engine.
   */
  Optional<ClusterPlan> define(
      Plan plan,
      CatalogEntry target,
      Options options,
      Definitions definitions,
      Pins pins,
      Catalog catalog) {
    List<String> obstacles = obstacles(plan, target, catalog);
    boolean leaves = !connectors.areReplaced();
    if (leaves && runner.isEmpty()) {
      obstacles.add(
          "ENGINE='flink' needs sluice-flink.jar: copy it from the archive's lib/ (or build it with"
              + " mvn -Pflink package) into plugins/ in --config-dir, and restart");
    }
    if (leaves && !hasStore) {
      obstacles.add(
          "A job on Flink outlives the gateway, which must remember it: start it with --data-dir,"
              + " not --in-memory");
    }
    refuseAny(obstacles);
    ClusterPlan cluster =
        new ClusterPlan(
            stages(plan, target, pins),
            connectors.findCluster(options, definitions),
            options.get(QueryKeys.PARALLELISM).intValue());
    return leaves ? Optional.of(cluster) : Optional.empty();
  }

  /** Needs no cluster. */
  List<String> explain(
      Plan plan, CatalogEntry target, Options options, Pins pins, Catalog catalog) {
    refuseAny(obstacles(plan, target, catalog));
    return stages(plan, target, pins)
        .explain(
            options.get(QueryKeys.PARALLELISM).intValue(),
            stream -> hasPartitions(stream, catalog));
  }

  private static boolean hasPartitions(StreamSchema stream, Catalog catalog) {
    return catalog
        .base(stream)
        .filter(base -> !base.binding().declared().isHistorical())
        .isPresent();
  }

  private static StagedPlan stages(Plan plan, CatalogEntry target, Pins pins) {
    return StagedPlan.of(
        plan, ((SinkBinding) target.definition()).keyColumns(plan.columns()), pins.trustsKey());
  }

  private List<String> obstacles(Plan plan, CatalogEntry target, Catalog catalog) {
    Set<String> obstacles = new LinkedHashSet<>();
    for (PlanNode.Scan scan : plan.scans()) {
      obstacle(scan.stream(), catalog).ifPresent(obstacles::add);
    }
    StagedPlan.readInOwnOrder(plan)
        .filter(stream -> hasPartitions(stream, catalog))
        .findFirst()
        .ifPresent(
            stream ->
                obstacles.add(
                    "On Flink the partitions of '%s' have no common order, so an event could miss itself in the window of its own stream that a subquery or a UNIDIRECTIONAL join reads; run the query in the gateway, or use OVER"
                        .formatted(stream.displayName())));
    if (!(target.definition() instanceof SinkBinding)) {
      obstacles.add(
          "A job on Flink cannot reach the memory "
              + target.name()
              + "; write to a sink with TYPE='kafka', and read its topic with a stream");
    }
    return new ArrayList<>(obstacles);
  }

  private Optional<String> obstacle(StreamSchema stream, Catalog catalog) {
    if (stream.isAsOf() || stream.storedTable().isPresent()) {
      return Optional.of(
          "A job on Flink cannot follow the changes of '%s', which only the gateway has%s; run the query in the gateway, or join a lookup table"
              .formatted(
                  stream.displayName(),
                  stream.isAsOf()
                      ? ", and a temporal join needs them in their order among the events"
                      : ""));
    }
    String type = catalog.base(stream).map(base -> base.binding().type()).orElse("");
    if (!runner.map(JobRunner::sourceTypes).orElse(REPLAYING_TYPES).contains(type)) {
      return Optional.of(
          "Flink reads Kafka and files, which it can replay after a failure, and '%s' is %s. Copy it to Kafka with a local standing query (CREATE QUERY copy AS INSERT INTO a_kafka_sink SELECT STREAM * FROM %s), and read a stream on that topic"
              .formatted(
                  stream.displayName(),
                  type.isEmpty() ? "a materialized view" : "a stream of TYPE='" + type + "'",
                  stream.displayName()));
    }
    if (catalog.base(stream).orElseThrow().binding().isStateful()) {
      return Optional.of(
          "The messages of '%s' refer to earlier ones, which only the gateway remembers; copy its rows to Kafka with a local standing query, and read a stream on that topic"
              .formatted(stream.displayName()));
    }
    return stream.replayMillis() == 0
        ? Optional.empty()
        : Optional.of(
            "REPLAY reads the gateway's history, which Flink cannot reach; give the stream '"
                + stream.displayName()
                + "' START_OFFSET='earliest' instead");
  }

  private static void refuseAny(List<String> obstacles) {
    if (!obstacles.isEmpty()) {
      throw new SluiceException(ErrorCode.INVALID_DEFINITION, String.join(". ", obstacles));
    }
  }
}
