package io.sluice.flink.source;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.cluster.JobRunner;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.Source;

/**
 * How a job reads the streams of one {@code TYPE}. It is found by {@link ServiceLoader}. A
 * watermark of its source is an explicit CTI.
 */
public interface InputType {
  String name();

  /** Whether several tasks can share the reading. */
  boolean hasPartitions();

  /** As {@link JobRunner#startOf}. */
  default Map<String, String> startOf(StreamBinding stream) {
    return Map.of();
  }

  /** Called in the gateway, for each submission. */
  Source<SourceRecord, ?, ?> source(Job.Input input, Job.Limits limits);

  static Map<String, InputType> all() {
    return ServiceLoader.load(InputType.class, InputType.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .collect(Collectors.toMap(InputType::name, type -> type));
  }

  static StreamBinding bind(Job.Input input, Job.Limits limits) {
    return limits.connectors(InputType.class.getClassLoader()).stream(input.spec());
  }
}
