package io.sluice.engine.query;

import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Connects a client's continuous query to what it reads. */
final class ClientInputs {
  private ClientInputs() {}

  /** Returns once no later event can be missed. */
  static void connect(RunningQuery query, Ingest ingest, Views views) {
    Map<BaseStream, List<ScanReader>> live = new LinkedHashMap<>();
    List<Pipeline.Input> ofViews = new ArrayList<>();
    for (Pipeline.Input input : query.circuit().inputs()) {
      StreamSchema schema = input.scan().stream();
      BaseStream stream = query.request().catalog().base(schema).orElse(null);
      if (stream == null) {
        ofViews.add(input);
      } else if (schema.replayMillis() > 0 && !stream.binding().isHistorical()) {
        // Before the query begins, so that the streams interleave as they did.
        replay(query, input, ingest.live(stream).beginHistory());
      } else {
        live.computeIfAbsent(stream, unused -> new ArrayList<>()).add(query.readerOf(input));
      }
    }
    query.begin();
    live.forEach(
        (stream, scans) ->
            ingest.live(stream).follow(stream, query, query.request().id(), scans, query::attach));
    ofViews.forEach(input -> views.follow(query, input));
  }

  private static void replay(RunningQuery query, Pipeline.Input input, History history) {
    String name = history.stream().name();
    long millis = input.scan().stream().replayMillis();
    if (history.ask()) {
      query.warn(
          "There is nothing to replay, as the history of "
              + name
              + " has just begun; with RETAIN it is kept from the stream's creation");
    }
    Hold from = history.journal().holdLast(millis);
    if (history.journal().lacks(millis, history.stream().retain().isEmpty())) {
      query.warn("The replay is partial, as " + name + " keeps only " + history.coverage());
    }
    LogPosition lastEnd = history.journal().head().lastEnd();
    if (input.usesTime() && from.position().after() < lastEnd.after()) {
      query.warn(
          "The replay starts after the last ADVANCE STREAM "
              + name
              + " TO END, since time began afresh there");
      from.moveTo(lastEnd);
    }
    query.attach(List.of(history.follow(query, query.readerOf(input), from)));
  }
}
