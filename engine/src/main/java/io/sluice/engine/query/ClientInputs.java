package io.sluice.engine.query;

import com.google.common.collect.Iterators;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.LogCursor;
import io.sluice.engine.journal.LogPosition;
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
    Map<BaseStream, List<Pipeline.Input>> live = new LinkedHashMap<>();
    List<Pipeline.Input> replayed = new ArrayList<>();
    List<Pipeline.Input> ofViews = new ArrayList<>();
    for (Circuit.Leaf leaf : query.circuit().leaves()) {
      StreamSchema schema = leaf.input().scan().stream();
      if (schema.kind() == StreamSchema.Kind.VIEW) {
        ofViews.add(leaf.input());
      } else if (schema.replayMillis() > 0
          && !query.request().streamOf(leaf.input()).binding().isHistorical()) {
        replayed.add(leaf.input());
      } else {
        live.computeIfAbsent(query.request().streamOf(leaf.input()), unused -> new ArrayList<>())
            .add(leaf.input());
      }
    }
    // All places are taken before the first entry is worked, so that the streams interleave as they
    // did.
    replayed.forEach(
        input -> replay(query, input, ingest.live(query.request().streamOf(input)).beginHistory()));
    query.begin();
    live.forEach(
        (stream, inputs) -> ingest.live(stream).subscribe(stream, query, inputs, query::attach));
    ofViews.forEach(
        input ->
            query.attach(
                views.follow(
                    input.scan().stream().name(), new ViewInput(query, input), query::warn)));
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
    LogCursor cursor = history.log().readFrom(millis);
    if (history.log().lacks(millis, history.stream().retain().isEmpty())) {
      query.warn("The replay is partial, as " + name + " keeps only " + history.coverage());
    }
    LogPosition lastEnd = history.log().head().lastEnd();
    if (input.usesTime() && cursor.place().after() < lastEnd.after()) {
      query.warn(
          "The replay starts after the last ADVANCE STREAM "
              + name
              + " TO END, since time began afresh there");
      cursor.skipTo(lastEnd);
    }
    query.follow(input, history, cursor);
  }

  private record ViewInput(RunningQuery query, Pipeline.Input input) implements ViewReader {
    @Override
    public void begin(ViewRows rows) {
      query.deliverPast(
          input, Iterators.transform(rows.asUpdate(), part -> ViewRows.scan(input.scan(), part)));
    }

    @Override
    public void change(Batch batch) {
      query.deliver(input, ViewRows.scan(input.scan(), batch));
    }

    @Override
    public boolean hasRoom() {
      return query.hasRoom();
    }

    @Override
    public void fail(SluiceException error) {
      query.fail(error);
    }
  }
}
