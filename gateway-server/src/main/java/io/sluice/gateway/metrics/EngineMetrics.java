package io.sluice.gateway.metrics;

import io.sluice.engine.api.EngineStatus;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.StreamStatus;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Streams, views and standing queries by name. Clients' queries come and go, so they are summed.
 */
final class EngineMetrics {
  private static final Set<QueryStatus.Kind> OF_CLIENTS =
      EnumSet.of(QueryStatus.Kind.CONTINUOUS, QueryStatus.Kind.FINITE);

  private EngineMetrics() {}

  static void read(EngineStatus status, MeterWriter readings) {
    status.streams().forEach(stream -> read(stream, readings.with("stream", stream.name())));
    for (QueryStatus query : status.queries()) {
      if (!OF_CLIENTS.contains(query.kind())) {
        read(query, readings.with("query", query.id()).with("kind", query.kind()));
      }
    }
    for (QueryStatus.Kind kind : OF_CLIENTS) {
      sum(
          status.queries().stream()
              .filter(query -> query.kind() == kind)
              .map(QueryStatus::counts)
              .toList(),
          readings.with("kind", kind));
    }
  }

  private static void read(StreamStatus stream, MeterWriter readings) {
    for (StreamStatus.State state : StreamStatus.State.values()) {
      readings
          .with("state", state)
          .gauge("stream.state", "1 for the source's state", state == stream.state() ? 1 : 0);
    }
    readings.counter("stream.events", "Events received", stream.counts().events());
    readings.counter("stream.rejected", "Messages rejected", stream.counts().rejected());
    readings.counter("stream.late", "Late events", stream.counts().late());
    readings.gauge("stream.instances", "Open source instances", stream.instances());
    readings.gauge("stream.readers", "Queries that read it", stream.readers());
    readings.gauge("stream.backlog", "Messages not yet decoded", (double) stream.backlog());
    if (stream.history() != null) {
      readings.gauge("stream.history", "Events in its history", (double) stream.history());
    }
    readTime("stream.cti.seconds", stream.cti(), readings);
  }

  private static void read(QueryStatus query, MeterWriter readings) {
    for (QueryStatus.State state : QueryStatus.State.values()) {
      readings
          .with("state", state)
          .gauge("query.state", "1 for the query's state", state == query.state() ? 1 : 0);
    }
    QueryStatus.Counts counts = query.counts();
    readings.counter("query.rows.in", "Events read", counts.rowsIn());
    readings.counter("query.rows.out", "Rows given", counts.rowsOut());
    readings.counter("query.rejected", "Rejected messages of its inputs", counts.rejected());
    readings.counter("query.row.errors", "Row errors", counts.rowErrors());
    readings.counter("query.late", "Late events dropped", counts.late());
    readings.gauge("query.state.bytes", "The size of its state", (double) counts.stateBytes());
    readings.gauge("query.backlog", "Events not yet worked through", (double) counts.backlog());
    readTime("query.cti.seconds", query.cti(), readings);
  }

  private static void sum(List<QueryStatus.Counts> queries, MeterWriter readings) {
    readings.gauge("client.queries", "Open queries of clients", queries.size());
    readings.gauge(
        "client.query.state.bytes",
        "The size of their state",
        queries.stream().mapToDouble(QueryStatus.Counts::stateBytes).sum());
    readings.gauge(
        "client.query.backlog",
        "Events that they have not worked through",
        queries.stream().mapToDouble(QueryStatus.Counts::backlog).sum());
  }

  private static void readTime(String name, @Nullable Long millis, MeterWriter readings) {
    if (millis != null) {
      readings.gauge(name, "The CTI, in seconds since the epoch", millis / 1000.0);
    }
  }
}
