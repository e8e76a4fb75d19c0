package io.sluice.engine.local;

import io.sluice.connectors.source.httppush.Delivery;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.EngineStatus;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.ReadPosition;
import io.sluice.engine.api.ReadySelect;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.api.StatementKind;
import io.sluice.engine.api.StatementShape;
import io.sluice.engine.api.StreamDescription;
import io.sluice.engine.api.TurnListener;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.problem.LoggedProblem;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.table.Transaction;
import io.sluice.engine.visibility.Visibility;
import io.sluice.planner.PlanCache;
import io.sluice.planner.Planner;
import io.sluice.planner.Vocabulary;
import io.sluice.planner.WritePlan;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The engine that runs queries in this JVM, as one caller sees it. */
public final class LocalEngine implements Engine {

  private final EngineParts parts;
  private final Planner planner;
  private final CatalogEditor catalog;
  private final Transaction transaction;
  private final ClientQueries queries;
  private final ListingStatements listings;
  private final ControlStatements controls;
  private final ClockControl clock;
  private final Writes writes;
  private final Caller caller;
  private final Visibility visibility;
  private final boolean ownsParts;

  private LocalEngine(
      EngineParts parts,
      Caller caller,
      Visibility visibility,
      TurnListener waits,
      boolean ownsParts) {
    this.transaction = parts.tables.newTransaction(waits);
    this.parts = parts;
    this.planner = parts.planner;
    this.catalog = parts.catalog;
    StreamWriter writer = new StreamWriter(planner, parts.ingest, transaction);
    this.writes = new Writes(parts, caller, visibility, transaction, writer);
    this.queries = new ClientQueries(parts, caller, visibility, transaction);
    this.listings = new ListingStatements(parts, visibility);
    this.controls = new ControlStatements(parts, caller, transaction, writer, writes);
    this.clock = parts.clock;
    clock.watch(transaction);
    this.caller = caller;
    this.visibility = visibility;
    this.ownsParts = ownsParts;
  }

  public static LocalEngine start(Settings settings) {
    try {
      EngineParts parts = EngineParts.start(settings);
      return new LocalEngine(parts, Caller.ANONYMOUS, parts.visibility, TurnListener.NONE, true);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "A plug-in cannot be loaded: " + e.getMessage(), e);
    }
  }

  @Override
  public Engine as(Caller user, TurnListener waits) {
    return new LocalEngine(parts, user, visibility.of(user), waits, false);
  }

  @Override
  public void setAutoCommit(boolean on) {
    transaction.setAutoCommit(on);
    clock.awaitEffects();
  }

  @Override
  public void commit() {
    transaction.commit();
    clock.awaitEffects();
  }

  @Override
  public void rollback() {
    transaction.rollback();
    clock.awaitEffects();
  }

  @Override
  public boolean isInTransaction() {
    return transaction.isUnderWay();
  }

  @Override
  public boolean holdsTables() {
    return transaction.holdsTables();
  }

  @Override
  public Vocabulary vocabulary() {
    return planner.vocabulary();
  }

  @Override
  public EngineStatus status() {
    return new EngineStatus(parts.streams(), visibility.queries(catalog.current()));
  }

  @Override
  public List<LoggedProblem> latestProblems() {
    return visibility.problems(parts.ingest.latestProblems());
  }

  @Override
  public StatementShape describe(String sql) {
    Catalog now = catalog.current();
    Optional<PlanCache.Described> known = parts.plans.of(now).findShape(sql);
    if (known.isPresent()) {
      Permissions.check(caller, known.get().statement());
      return shapeOf(known.get().shape());
    }
    Optional<List<DataType>> ofWrite = parts.plans.of(now).writes().findParameterTypes(sql);
    if (ofWrite.isPresent()) {
      Permissions.checkWrite(caller);
      return new StatementShape(ofWrite.get(), List.of());
    }
    return planning(planning -> describe(sql, parse(sql, planning), now));
  }

  @Override
  public StatementKind kindOf(String sql) {
    return parts.plans.of(catalog.current()).findShape(sql).isPresent()
        ? StatementKind.READ
        : planning(planning -> StatementKinds.of(parse(sql, planning)));
  }

  private StatementShape describe(String sql, Statement statement, Catalog now) {
    if (statement instanceof Statement.Query query) {
      return shapeOf(parts.plans.of(now).describe(sql, query));
    }
    if (statement instanceof Statement.Explain explain) {
      return new StatementShape(
          planner.describe(explain.query(), now).parameters(),
          ListingResult.plan(List.of()).columns());
    }
    if (statement instanceof Statement.Write write) {
      return new StatementShape(writes.parameterTypes(sql, write, now), List.of());
    }
    if (statement instanceof Statement.ExplainWrite explain) {
      return new StatementShape(
          Collections.nCopies(explain.parameterCount(), DataType.ANY),
          ListingResult.plan(List.of()).columns());
    }
    return new StatementShape(
        Collections.nCopies(
            statement.parameterCount(),
            statement instanceof Statement.Acknowledge ? DataType.BIGINT : DataType.DATETIME),
        listings.of(statement, now).map(ListingResult::columns).orElse(List.of()));
  }

  @Override
  public Outcome execute(String sql, List<Constant> parameters, long maxRows, ResultSink sink) {
    Catalog now = catalog.current();
    Optional<PlanCache.Bound> kept = keptPlan(sql, parameters, now);
    if (kept.isPresent()) {
      return queries.startSelect(sql, kept.get(), maxRows, now, sink);
    }
    Outcome outcome =
        keptWrite(sql, now)
            .map(write -> write(sql, write, parameters, now))
            .orElseGet(
                () -> planning(planning -> execute(sql, parameters, maxRows, sink, now, planning)));
    if (outcome instanceof Outcome.UpdateCount) {
      clock.awaitEffects();
    }
    return outcome;
  }

  private Outcome execute(
      String sql,
      List<Constant> parameters,
      long maxRows,
      ResultSink sink,
      Catalog now,
      StatementPlanning planning) {
    Statement statement = parse(sql, planning);
    List<Constant> values = bind(statement, parameters);
    if (statement instanceof Statement.Query query) {
      if (!query.query().continuous()) {
        return queries.startSelect(
            sql,
            planning.planned(parts.plans.of(now).plan(sql, query, values)),
            maxRows,
            now,
            sink);
      }
      Plan plan = planning.planned(planner.plan(query.query(), values, now));
      return queries.startContinuous(sql, forResultSet(query, plan), maxRows, null, now, sink);
    }
    if (statement instanceof Statement.Explain explain) {
      return ListingResult.plan(plan(explain.query(), values, now).explain())
          .writeTo(sink, maxRows);
    }
    if (statement instanceof Statement.ExplainWrite explain) {
      return ListingResult.plan(writes.explain(explain.write(), values, now))
          .writeTo(sink, maxRows);
    }
    if (statement instanceof Statement.Write write) {
      return write(sql, writes.prepare(sql, write, now), values, now);
    }
    return listings
        .of(statement, now)
        .map(listing -> listing.writeTo(sink, maxRows))
        .orElseGet(() -> controls.run(statement, values));
  }

  @Override
  public Optional<ReadySelect> findReady(String sql, List<Constant> parameters) {
    Catalog now = catalog.current();
    return keptPlan(sql, parameters, now)
        .filter(
            select ->
                !select.statement().forUpdate() && parts.plainSelects.isReady(select.plan(), now))
        .map(select -> (maxRows, sink) -> queries.startSelect(sql, select, maxRows, now, sink));
  }

  @Override
  public boolean isKeptWrite(String sql) {
    return parts
        .plans
        .of(catalog.current())
        .writes()
        .find(sql)
        .filter(write -> write.shape().target().storedTable().isPresent())
        .isPresent();
  }

  @Override
  public long[] executeBatch(String sql, List<List<Constant>> parameterLists) {
    long[] counts = planning(planning -> executeBatch(sql, planning, parameterLists));
    clock.awaitEffects();
    return counts;
  }

  private long[] executeBatch(
      String sql, StatementPlanning planning, List<List<Constant>> parameterLists) {
    Catalog now = catalog.current();
    checkLength(sql);
    Optional<WritePlan> kept = keptWrite(sql, now);
    Statement statement = kept.isPresent() ? kept.get().shape().statement() : parse(sql, planning);
    List<List<Constant>> values =
        parameterLists.stream().map(parameters -> bind(statement, parameters)).toList();
    if (statement instanceof Statement.Write write) {
      return writes
          .run(sql, kept.orElseGet(() -> writes.prepare(sql, write, now)), values, now)
          .each()
          .toArray();
    }
    values.forEach(each -> controls.run(statement, each));
    return new long[values.size()];
  }

  @Override
  public Outcome.Result subscribe(String sql, ResultSink sink) {
    return startListener(sql, null, sink);
  }

  @Override
  public Outcome.Result resume(
      String sql, List<Constant> parameters, long maxRows, ReadPosition after, ResultSink sink) {
    Catalog now = catalog.current();
    Plan plan =
        planning(planning -> planning.planned(planResumed(parse(sql, planning), parameters, now)));
    return queries.startContinuous(sql, plan, maxRows, after, now, sink);
  }

  @Override
  public Outcome.Result resubscribe(String sql, ReadPosition after, ResultSink sink) {
    return startListener(sql, after, sink);
  }

  private Outcome.Result startListener(String sql, @Nullable ReadPosition after, ResultSink sink) {
    Catalog now = catalog.current();
    Plan plan = planning(planning -> planning.planned(planListener(parse(sql, planning), now)));
    return queries.startContinuous(sql, plan, 0, after, now, sink);
  }

  private Plan planResumed(Statement statement, List<Constant> parameters, Catalog now) {
    if (!(statement instanceof Statement.Query query && query.query().continuous())) {
      throw new SluiceException(ErrorCode.INVALID_QUERY, "Only a SELECT STREAM can be resumed");
    }
    return forResultSet(query, planner.plan(query.query(), bind(query, parameters), now));
  }

  private static Plan forResultSet(Statement.Query query, Plan plan) {
    return query.query().changes() == ChangeSelectionSpec.IRSTREAM
        ? plan.withOperationColumn()
        : plan;
  }

  private Plan planListener(Statement statement, Catalog now) {
    if (!(statement instanceof Statement.Query query)) {
      throw new SluiceException(ErrorCode.INVALID_QUERY, "Only a SELECT can be subscribed to");
    }
    return planner.plan(query.query(), bind(query, List.of()), now).withDistinctNames();
  }

  @Override
  public Delivery push(String path, byte[] body) throws InterruptedException {
    Permissions.checkWrite(caller);
    return parts.connectors.deliver(path, body);
  }

  @Override
  public List<Field> appendColumns(String stream) {
    Permissions.checkWrite(caller);
    return writes.appendColumns(stream, catalog.current());
  }

  @Override
  public void append(String stream, List<Field> columns, Rows rows) {
    Permissions.checkWrite(caller);
    writes.append(stream, columns, rows, catalog.current());
    clock.awaitEffects();
  }

  @Override
  public List<StreamDescription> streams() {
    return Descriptions.of(catalog.current(), parts.ingest);
  }

  @Override
  public void close() {
    transaction.close();
    if (ownsParts) {
      parts.close();
    }
  }

  private <T> T planning(Function<StatementPlanning, T> work) {
    return StatementPlanning.of(parts, caller, work);
  }

  private Statement parse(String sql, StatementPlanning planning) {
    checkLength(sql);
    Statement statement = planner.parse(sql);
    Permissions.check(caller, statement);
    return planning.parsed(sql, statement);
  }

  private Optional<PlanCache.Bound> keptPlan(String sql, List<Constant> parameters, Catalog now) {
    checkLength(sql);
    Optional<PlanCache.Bound> kept = parts.plans.of(now).find(sql, parameters);
    kept.ifPresent(select -> Permissions.check(caller, select.statement()));
    return kept;
  }

  private Optional<WritePlan> keptWrite(String sql, Catalog now) {
    Optional<WritePlan> kept = parts.plans.of(now).writes().find(sql);
    kept.ifPresent(write -> Permissions.check(caller, write.shape().statement()));
    return kept;
  }

  private Outcome write(String sql, WritePlan plan, List<Constant> parameters, Catalog now) {
    Writes.Counts counts =
        writes.run(sql, plan, List.of(bind(plan.shape().statement(), parameters)), now);
    return new Outcome.UpdateCount(counts.each().get(0), counts.warnings());
  }

  private void checkLength(String sql) {
    if (sql.length() > parts.settings.number(Setting.MAX_SQL_SIZE)) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The SQL text is longer than "
              + parts.settings.describe(Setting.MAX_SQL_SIZE)
              + "; send many rows with a batch or an appender");
    }
  }

  private static StatementShape shapeOf(Planner.Shape query) {
    return new StatementShape(query.parameters(), query.columns(), query.origins());
  }

  private Plan plan(QuerySyntax query, List<Constant> values, Catalog now) {
    return query.continuous()
        ? planner.plan(query, values, now)
        : planner.planFinite(query, values, now, parts.plans.sizes(now));
  }

  private static List<Constant> bind(Statement statement, List<Constant> parameters) {
    if (parameters.size() != statement.parameterCount()) {
      throw new SluiceException(
          ErrorCode.INVALID_PARAMETER,
          "The statement has %d parameters, but %d values were given; set each on a PreparedStatement"
              .formatted(statement.parameterCount(), parameters.size()));
    }
    return parameters;
  }
}
