package io.sluice.gateway.engine;

import io.sluice.connectors.ConnectorSettings;
import io.sluice.connectors.Connectors;
import io.sluice.connectors.httppush.Delivery;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.catalog.Catalog;
import io.sluice.gateway.catalog.CatalogEditor;
import io.sluice.gateway.catalog.CatalogEntry;
import io.sluice.gateway.catalog.ObjectName;
import io.sluice.gateway.engine.api.Caller;
import io.sluice.gateway.engine.api.Engine;
import io.sluice.gateway.engine.api.EngineStatus;
import io.sluice.gateway.engine.api.Outcome;
import io.sluice.gateway.engine.api.Parameter;
import io.sluice.gateway.engine.api.QueryHandle;
import io.sluice.gateway.engine.api.ResultSink;
import io.sluice.gateway.engine.api.StatementShape;
import io.sluice.gateway.engine.api.StreamDescription;
import io.sluice.gateway.finite.FiniteQueries;
import io.sluice.gateway.ingest.Ingest;
import io.sluice.gateway.query.Queries;
import io.sluice.gateway.query.QueryRequest;
import io.sluice.gateway.settings.Setting;
import io.sluice.gateway.settings.Settings;
import io.sluice.gateway.snapshot.Snapshot;
import io.sluice.gateway.work.Workers;
import io.sluice.planner.Planner;
import io.sluice.planner.Vocabulary;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The engine that runs queries in this JVM. */
public final class LocalEngine implements Engine {
  private static final Outcome DONE = new Outcome.UpdateCount(0);

  private final Settings settings;
  private final Planner planner;
  private final Connectors connectors;
  private final Workers workers;
  private final CatalogEditor catalog;
  private final Ingest ingest;
  private final Queries queries;
  private final FiniteQueries plainSelects;
  private final StreamWriter writer;
  private final Caller caller;
  private final boolean ownsParts;

  private LocalEngine(Settings settings) {
    this.settings = settings;
    workers = new Workers();
    Optional<Path> config = directory(Setting.CONFIG_DIR);
    ClassLoader plugins = PluginLoader.load(config);
    planner = new Planner(plugins, settings.number(Setting.MAX_SQL_NESTING));
    connectors =
        new Connectors(
            plugins,
            new ConnectorSettings(
                settings.text(Setting.MQTT),
                config,
                directory(Setting.FILES_DIR),
                (int) Math.min(settings.number(Setting.MAX_MESSAGE_SIZE), Integer.MAX_VALUE),
                (int) settings.number(Setting.MAX_JSON_NESTING)));
    catalog = new CatalogEditor(planner, connectors, this::removed);
    ingest = new Ingest(settings, workers, catalog.current().errors());
    queries = new Queries(settings, workers, ingest);
    plainSelects =
        new FiniteQueries(settings, workers, queries, LocalEngine::noHistory, ingest::write);
    writer = new StreamWriter(planner, ingest);
    caller = Caller.ANONYMOUS;
    ownsParts = true;
  }

  private LocalEngine(LocalEngine engine, Caller caller) {
    settings = engine.settings;
    planner = engine.planner;
    connectors = engine.connectors;
    workers = engine.workers;
    catalog = engine.catalog;
    ingest = engine.ingest;
    queries = engine.queries;
    plainSelects = engine.plainSelects;
    writer = engine.writer;
    this.caller = caller;
    ownsParts = false;
  }

  @Override
  public Engine as(Caller user) {
    return new LocalEngine(this, user);
  }

  @Override
  public Vocabulary vocabulary() {
    return planner.vocabulary();
  }

  @Override
  public EngineStatus status() {
    return new EngineStatus(List.of(), queries.list());
  }

  public static LocalEngine start(Settings settings) {
    try {
      LocalEngine engine = new LocalEngine(settings);
      engine.workers.cleanUp(engine.planner::warmUp);
      return engine;
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "A plug-in cannot be loaded: " + e.getMessage(), e);
    }
  }

  @Override
  public StatementShape describe(String sql) {
    Statement statement = parse(sql);
    Catalog now = catalog.current();
    if (statement instanceof Statement.Query query) {
      Planner.Shape shape = planner.describe(query.query(), now);
      return new StatementShape(shape.parameters(), shape.columns());
    }
    if (statement instanceof Statement.Explain explain) {
      return new StatementShape(
          planner.describe(explain.query(), now).parameters(), Listing.plan(List.of()).columns());
    }
    if (statement instanceof Statement.Insert insert) {
      return new StatementShape(writer.parameterTypes(insert, now), List.of());
    }
    return new StatementShape(
        Collections.nCopies(statement.parameterCount(), DataType.DATETIME),
        list(statement, now).map(Listing::columns).orElse(List.of()));
  }

  @Override
  public Outcome execute(String sql, List<Parameter> parameters, long maxRows, ResultSink sink) {
    Statement statement = parse(sql);
    List<Constant> values = bind(statement, parameters);
    Catalog now = catalog.current();
    if (statement instanceof Statement.Query query) {
      if (!query.query().continuous()) {
        return plainSelects.start(
            caller, sql, planner.planFinite(query.query(), values, now), maxRows, now, sink);
      }
      Plan plan = planner.plan(query.query(), values, now);
      return startQuery(
          sql,
          query.query().changes() == ChangeSelectionSpec.IRSTREAM
              ? plan.withOperationColumn()
              : plan,
          maxRows,
          now,
          sink);
    }
    if (statement instanceof Statement.Explain explain) {
      Plan plan =
          explain.query().continuous()
              ? planner.plan(explain.query(), values, now)
              : planner.planFinite(explain.query(), values, now);
      return Listing.plan(plan.explain()).writeTo(sink, maxRows);
    }
    if (statement instanceof Statement.Insert insert) {
      writer.insert(insert, List.of(values), now);
      return new Outcome.UpdateCount(insert.rows().size());
    }
    return list(statement, now)
        .map(listing -> listing.writeTo(sink, maxRows))
        .orElseGet(() -> change(statement, values));
  }

  @Override
  public long[] executeBatch(String sql, List<List<Parameter>> parameterLists) {
    Statement statement = parse(sql);
    List<List<Constant>> values =
        parameterLists.stream().map(parameters -> bind(statement, parameters)).toList();
    if (statement instanceof Statement.Insert insert) {
      writer.insert(insert, values, catalog.current());
      return RowArrays.repeat(insert.rows().size(), values.size());
    }
    values.forEach(each -> change(statement, each));
    return new long[values.size()];
  }

  @Override
  public Outcome.Result subscribe(String sql, ResultSink sink) {
    if (!(parse(sql) instanceof Statement.Query query)) {
      throw new SluiceException(ErrorCode.INVALID_QUERY, "Only a SELECT can be subscribed to");
    }
    Catalog now = catalog.current();
    return startQuery(
        sql,
        planner.plan(query.query(), bind(query, List.of()), now).withDistinctNames(),
        0,
        now,
        sink);
  }

  @Override
  public Delivery push(String path, byte[] body) throws InterruptedException {
    Permissions.checkWrite(caller);
    return connectors.deliver(path, body);
  }

  @Override
  public List<Field> appendColumns(String stream) {
    Permissions.checkWrite(caller);
    return StreamWriter.memoryStream(List.of(stream), catalog.current()).schema().visibleColumns();
  }

  @Override
  public void append(String stream, List<Field> columns, Rows rows) {
    Permissions.checkWrite(caller);
    writer.append(StreamWriter.memoryStream(List.of(stream), catalog.current()), columns, rows);
  }

  @Override
  public List<StreamDescription> streams() {
    Catalog now = catalog.current();
    return Stream.concat(
            Stream.of(ObjectKind.STREAM, ObjectKind.TABLE)
                .flatMap(kind -> now.list(kind).stream())
                .map(CatalogEntry::schema),
            Stream.of(now.errors().schema()))
        .map(
            stream ->
                new StreamDescription(
                    stream.isTable()
                        ? StreamDescription.Kind.LOOKUP_TABLE
                        : StreamDescription.Kind.STREAM,
                    stream.schema(),
                    stream.name(),
                    stream.visibleColumns(),
                    ""))
        .toList();
  }

  @Override
  public void close() {
    if (ownsParts) {
      queries.close();
      workers.close();
    }
  }

  private Statement parse(String sql) {
    if (sql.length() > settings.number(Setting.MAX_SQL_SIZE)) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The SQL text is longer than "
              + settings.describe(Setting.MAX_SQL_SIZE)
              + "; send many rows with a batch or an appender");
    }
    Statement statement = planner.parse(sql);
    Permissions.check(caller, statement);
    return statement;
  }

  private Outcome.Result startQuery(
      String sql, Plan plan, long maxRows, Catalog now, ResultSink sink) {
    QueryHandle query =
        queries.start(QueryRequest.of(caller, sql, plan, maxRows, now), sink, catalog::current);
    return new Outcome.Result(plan.columns(), query, !plan.streams().isEmpty());
  }

  private Optional<Listing> list(Statement statement, Catalog now) {
    if (statement instanceof Statement.Show show) {
      return Optional.of(Listing.objects(show.kind(), now));
    }
    if (statement instanceof Statement.ShowCreate show) {
      return Optional.of(Listing.definition(now.require(new ObjectName(show.kind(), show.name()))));
    }
    if (statement instanceof Statement.Describe describe) {
      return Optional.of(Listing.columns(now.require(describe.stream())));
    }
    return statement instanceof Statement.ShowQueries
        ? Optional.of(Listing.queries(queries.list()))
        : Optional.empty();
  }

  private Outcome change(Statement statement, List<Constant> parameters) {
    if (statement instanceof Statement.Create create) {
      catalog.create(create);
    } else if (statement instanceof Statement.Drop drop) {
      catalog.drop(drop);
    } else if (statement instanceof Statement.Advance advance) {
      writer.advance(advance, parameters, catalog.current());
    } else if (statement instanceof Statement.CancelQuery cancel) {
      queries.cancel(cancel.id(), caller);
    } else {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, "A statement that gives rows cannot be part of a batch");
    }
    return DONE;
  }

  private void removed(ObjectName name, String fate) {
    queries.failReadersOf(name, fate);
    ingest.forget(name);
  }

  private Optional<Path> directory(Setting setting) {
    Optional<Path> directory = settings.text(setting).map(Path::of);
    if (directory.isPresent() && !Files.isDirectory(directory.get())) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          setting.flag() + " is '" + directory.get() + "', which is not a directory");
    }
    return directory;
  }

  private static Snapshot noHistory(
      List<PlanNode.Scan> scans, Catalog catalog, Consumer<String> warnings) {
    if (!scans.isEmpty()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          scans.get(0).stream().displayName()
              + " keeps no history for a plain SELECT to read; write SELECT STREAM to follow its"
              + " events");
    }
    return new Snapshot() {
      @Override
      public Iterator<Batch> read(PlanNode.Scan scan) {
        return Collections.emptyIterator();
      }

      @Override
      public void close() {}
    };
  }

  private static List<Constant> bind(Statement statement, List<Parameter> parameters) {
    if (parameters.size() != statement.parameterCount()) {
      throw new SluiceException(
          ErrorCode.INVALID_PARAMETER,
          "The statement has %d parameters, but %d values were given; set each on a PreparedStatement"
              .formatted(statement.parameterCount(), parameters.size()));
    }
    return parameters.stream()
        .map(parameter -> new Constant(parameter.type(), parameter.value()))
        .toList();
  }
}
