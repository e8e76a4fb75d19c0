package io.sluice.gateway.session;

import com.google.common.primitives.Longs;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.ResumePoint;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.ReadPosition;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.api.StatementShape;
import io.sluice.gateway.listing.CatalogListings;
import io.sluice.gateway.result.ResultBuffer;
import io.sluice.gateway.wire.WireTypes;
import io.sluice.gateway.wire.WireValues;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Does what one call asks of its connection's engine.
 *
 * @param hasContext whether the client understands the replies to a call with a context
 */
record RequestRunner(Engine engine, ClientStatement statement, long serial, boolean hasContext) {
  Reply run(Request request) {
    if (request instanceof Request.Append append) {
      engine.append(
          append.stream(),
          WireTypes.toEngine(append.columns()),
          WireValues.toRows(append.frame(), append.columns()));
      return counted(append.frame().size());
    }
    if (request instanceof Request.Execute execute) {
      return start(
          execute,
          buffer ->
              engine.execute(
                  execute.sql(),
                  WireValues.toParameters(execute.arguments()),
                  execute.maxRows(),
                  buffer));
    }
    if (request instanceof Request.Subscribe subscribe) {
      return start(subscribe, buffer -> engine.subscribe(subscribe.sql(), buffer));
    }
    if (request instanceof Request.Resume resume) {
      return resume(resume);
    }
    if (request instanceof Request.ExecuteBatch batch) {
      return counted(
          engine.executeBatch(
              batch.sql(), batch.argumentLists().stream().map(WireValues::toParameters).toList()));
    }
    if (request instanceof Request.EndTransaction end) {
      if (end.commit()) {
        engine.commit();
      } else {
        engine.rollback();
      }
      return counted(0);
    }
    if (request instanceof Request.ListCatalog list) {
      Frame rows = new CatalogListings(engine, type -> type).list(list);
      return new Reply.Page(
          list.listing().columns(), List.of(rows), false, List.of(), 0, true, null);
    }
    if (request instanceof Request.Describe describe) {
      StatementShape shape = engine.describe(describe.sql());
      return new Reply.Shape(
          shape.parameters().stream().map(WireTypes::toWire).toList(),
          WireTypes.toWire(shape.columns()),
          WireTypes.tables(shape.origins()));
    }
    return new Reply.Shape(
        List.of(),
        WireTypes.toWire(engine.appendColumns(((Request.DescribeAppend) request).stream())),
        List.of());
  }

  /** Starts a statement that may give rows. */
  Reply start(Request request, Function<ResultSink, Outcome> starting) {
    return start(request, statement.newResult(serial, 0, 0), 0, starting);
  }

  private Reply resume(Request.Resume resume) {
    ReadPosition after =
        new ReadPosition(resume.after().subscription(), resume.after().position(), resume.offset());
    return start(
        resume.query(),
        statement.newResult(serial, resume.offset(), resume.warningOffset()),
        resume.elapsedMillis(),
        buffer ->
            resume.query() instanceof Request.Execute execute
                ? engine.resume(
                    execute.sql(),
                    WireValues.toParameters(execute.arguments()),
                    execute.maxRows(),
                    after,
                    buffer)
                : engine.resubscribe(((Request.Subscribe) resume.query()).sql(), after, buffer));
  }

  private Reply start(
      Request request,
      ResultBuffer buffer,
      long elapsedMillis,
      Function<ResultSink, Outcome> starting) {
    long startedAt = System.nanoTime();
    Outcome outcome = starting.apply(buffer);
    if (outcome instanceof Outcome.UpdateCount update) {
      return new Reply.Counts(List.of(update.count()), update.warnings(), engine.isInTransaction());
    }
    Outcome.Result result = (Outcome.Result) outcome;
    List<NamedType> columns = WireTypes.toWire(result.columns());
    ReadPosition start = hasContext ? result.resumable() : null;
    buffer.attach(columns, result.query(), start != null);
    if (result.continuous()) {
      statement
          .session()
          .maxStreamMillis()
          .ifPresent(millis -> buffer.finishAfter(millis - elapsedMillis, null));
    }
    if (request instanceof Request.Execute execute && execute.timeoutMillis() > 0) {
      long spent = elapsedMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAt);
      buffer.finishAfter(
          execute.timeoutMillis() - spent, Reply.Failure.timeout(execute.timeoutMillis()));
    }
    return new Reply.Opened(
        columns,
        result.continuous(),
        WireTypes.tables(result.origins()),
        null,
        start == null ? null : new ResumePoint(start.subscription(), start.position()),
        hasContext && engine.isInTransaction());
  }

  private Reply counted(long... counts) {
    return new Reply.Counts(Longs.asList(counts), List.of(), engine.isInTransaction());
  }
}
