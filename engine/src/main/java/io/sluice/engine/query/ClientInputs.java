package io.sluice.engine.query;

import static java.util.Objects.requireNonNull;

import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Hold;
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
    Map<Pipeline.Input, History> replayed = new LinkedHashMap<>();
    List<Pipeline.Input> ofViews = new ArrayList<>();
    List<Pipeline.Input> ofTables = new ArrayList<>();
    for (Pipeline.Input input : query.circuit().inputs()) {
      StreamSchema schema = input.scan().stream();
      BaseStream stream = query.request().catalog().base(schema).orElse(null);
      if (stream == null) {
        (schema.isAsOf() ? ofTables : ofViews).add(input);
      } else if (schema.replayMillis() > 0 && !stream.binding().isHistorical()) {
        replayed.put(input, ingest.live(stream).beginHistory());
      } else {
        live.computeIfAbsent(stream, unused -> new ArrayList<>()).add(query.readerOf(input));
      }
    }

    TableStarts tables =
        new TableStarts(
            ofTables,
            ingest.journals().sequence(),
            (table, afterEntry) -> views.followAsOf(query, table, afterEntry));
    Runnable followViews = () -> ofViews.forEach(input -> views.follow(query, input));
    Runnable followStreams =
        () ->
            live.forEach(
                (stream, scans) ->
                    ingest
                        .live(stream)
                        .follow(stream, query, query.request().id(), scans, query::attach));
    if (ofTables.isEmpty()) {
      // Before the query begins, so that the streams interleave as they did.
      replay(query, replayed, tables);
      query.begin();
      followStreams.run();
      followViews.run();
    } else {
      // It must take no change of a table while an earlier event waits in a cursor that it lacks.
      query.stalledDuring(
          () -> {
            replay(query, replayed, tables);
            followViews.run();
          });
      followStreams.run();
      query.begin();
    }
  }

  private static void replay(
      RunningQuery query, Map<Pipeline.Input, History> replayed, TableStarts tables) {
    Map<Pipeline.Input, Hold> holds =
        Replay.begin(query.circuit(), replayed, false, tables, query::warn);
    try {
      replayed.forEach(
          (input, history) ->
              query.attach(
                  List.of(
                      history.follow(
                          query, query.readerOf(input), requireNonNull(holds.remove(input))))));
    } finally {
      holds.values().forEach(Hold::close);
    }
  }
}
