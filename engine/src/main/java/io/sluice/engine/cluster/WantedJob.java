package io.sluice.engine.cluster;

import com.google.common.hash.Hashing;
import io.sluice.connectors.binding.BindingSpec;
import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.cluster.JobRunner;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.ClusterPlan;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanMeaning;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The job that the catalog asks for at one moment. */
final class WantedJob {
  private final String name;
  private final boolean paused;
  private final ClusterPlan plan;
  private final Map<String, BaseStream> streams = new TreeMap<>();
  private final Map<String, BindingSpec> tables = new TreeMap<>();
  private final String sinkName;
  private final BindingSpec sink;
  private final String signature;

  WantedJob(CatalogEntry entry, Catalog catalog) {
    Durable query = (Durable) entry.definition();
    name = entry.name().name();
    paused = entry.paused();
    plan = query.cluster().orElseThrow();
    Plan whole = query.blueprint().plan();
    for (PlanNode.Scan scan : whole.scans()) {
      streams.put(scan.stream().displayName(), catalog.base(scan.stream()).orElseThrow());
    }
    whole
        .operators()
        .filter(LookupSpec.class::isInstance)
        .map(lookup -> ((LookupSpec) lookup).table())
        .forEach(
            table ->
                tables.put(
                    table,
                    ((TableBinding) catalog.require(ObjectName.stream(table)).definition())
                        .spec()));
    CatalogEntry target = catalog.require(query.target().orElseThrow());
    sinkName = target.name().name();
    sink = ((SinkBinding) target.definition()).spec();
    List<Object> parts =
        List.of(
            PlanMeaning.of(whole),
            whole.columns(),
            plan.parallelism(),
            plan.connection().options().given(),
            inputs(Map.of()),
            tables,
            sink);
    signature = Hashing.sha256().hashString(parts.toString(), StandardCharsets.UTF_8).toString();
  }

  boolean isPaused() {
    return paused;
  }

  FlinkConnection connection() {
    return plan.connection();
  }

  StateLayout layout() {
    return plan.stages().layout();
  }

  /** A job with another is stopped, and submitted anew with its state. */
  String signature() {
    return signature;
  }

  /** Fixes where its streams are read from. */
  JobRecord begin(JobRunner runner) {
    Map<String, Map<String, String>> starts = new TreeMap<>();
    streams.forEach(
        (stream, definition) -> starts.put(stream, runner.startOf(definition.binding())));
    return JobRecord.first(name, starts);
  }

  Job job(JobRecord record, Job.Limits limits) {
    return new Job(
        name,
        plan.stages(),
        plan.parallelism(),
        inputs(record.starts()),
        tables,
        sinkName,
        sink,
        limits);
  }

  private Map<String, Job.Input> inputs(Map<String, Map<String, String>> starts) {
    Map<String, Job.Input> inputs = new TreeMap<>();
    streams.forEach(
        (stream, definition) ->
            inputs.put(
                stream,
                new Job.Input(
                    definition.binding().spec(),
                    definition.time(),
                    starts.getOrDefault(stream, Map.of()))));
    return inputs;
  }
}
