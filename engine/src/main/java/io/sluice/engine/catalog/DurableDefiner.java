package io.sluice.engine.catalog;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.ranking.TopNSpec;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.ViewLayout;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.Planner;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.parser.StatementText;
import io.sluice.planner.plan.Corrections;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks and plans the queries of views and standing queries. */
final class DurableDefiner {
  private static final Option<Retention> RETAIN =
      StreamKeys.retain("How many rows are kept, or how long.");

  private static final Option<Duration> CORRECT_FOR =
      Option.duration(
              "CORRECT_FOR", "How long after its end a window is corrected for late events.")
          .withDefault("7d");

  /** Longer than any two times are apart, yet it overflows none. */
  private static final long LONGEST_CORRECTION = 1L << 58;

  private final Planner planner;
  private final ClusterDefiner clusters;

  DurableDefiner(Planner planner, ClusterDefiner clusters) {
    this.planner = planner;
    this.clusters = clusters;
  }

  CatalogEntry view(long id, Statement.CreateView statement, Pins pins, Catalog catalog) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    Options options = Options.of(statement.options(), List.of(RETAIN, CORRECT_FOR));
    if (statement.query().changes() == ChangeSelectionSpec.RSTREAM) {
      throw refuse(
          "A materialized view keeps the rows that are in the result; write RSTREAM in the query"
              + " that reads it");
    }
    QuerySyntax query = withoutParameters(statement.query());
    boolean staleClock = pins.staleClock() && testsClock(query, pins.over(catalog));
    Plan plan =
        staleClock
            ? planner.planRelation(query, pins.over(catalog))
            : planner.planView(query, pins.over(catalog));
    Definer.requireDistinctNames(name, plan.columns());
    if (plan.operators().anyMatch(DurableDefiner::forgetsRows)) {
      throw refuse(
          "Under STATE_TTL a group is forgotten without its row leaving, so the view would have it"
              + " twice; use a data window such as #time(1 hour) instead");
    }
    if (catalog.lineage(plan.streams()).contains(name)) {
      throw refuse("The " + name + " cannot read itself");
    }
    Retention retention = options.find(RETAIN).orElse(Retention.ALL);
    Durable view =
        new Durable(
            blueprint(id, name, plan, Optional.of(retention), correctFor(options, retention, plan)),
            Optional.empty(),
            Optional.empty());
    Pins pinned = pins(plan, List.of(), pins, catalog);
    return new CatalogEntry(
        id,
        name,
        statement,
        StatementText.of(statement),
        Catalog.userStreams(plan.streams()),
        staleClock ? pinned.withStaleClock() : pinned,
        false,
        view);
  }

  /**
   * Whether a new view with this query would hold other state to keep NOW() true, or be refused.
   */
  private boolean testsClock(QuerySyntax query, StreamCatalog catalog) {
    try {
      return !StateLayout.of(planner.planView(query, catalog).root())
          .equals(StateLayout.of(planner.planRelation(query, catalog).root()));
    } catch (SluiceException refused) {
      return true;
    }
  }

  static void requireUsableRetain(CatalogEntry entry) {
    if (!(entry.definition() instanceof Durable view)
        || view.blueprint().kept().isEmpty()
        || ViewLayout.of(view.blueprint()).retention().equals(view.blueprint().kept().get())) {
      return;
    }
    throw refuse(
        view.blueprint().plan().time().columns().isEmpty()
            ? "RETAIN needs a time by which rows grow old, and the rows of the %s enter and leave with none. Group by FLOOR(time TO MINUTE) or by a window, and select that; or bound its input with a data window such as #time(1 day)"
                .formatted(entry.name())
            : "The rows of the %s change, so they have no order in which to be counted; give RETAIN a duration such as '1d'"
                .formatted(entry.name()));
  }

  CatalogEntry query(long id, Statement.CreateQuery statement, Pins pins, Catalog catalog) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    Options options = QueryKeys.ofCreate(statement);
    CatalogEntry target = target(statement, catalog);
    Plan plan = plan(statement, target, pins, catalog);
    List<Field> written = List.of();
    if (!(target.definition() instanceof SinkBinding)) {
      requireNoLoop(name, plan, target.name(), catalog);
      written =
          TargetColumns.of(
              pins.written().isEmpty() ? statement.columns() : pins.written(),
              plan.columns(),
              target.schema());
    }
    Blueprint blueprint =
        blueprint(id, name, plan, Optional.empty(), 0)
            .withSinkKey(
                target.definition() instanceof SinkBinding sink
                    ? sink.keyColumns(plan.columns())
                    : target.definition() instanceof TableSchema
                        ? TableRules.keyAmong(written, target)
                        : List.of());
    CatalogLookups lookups = new CatalogLookups(catalog::find);
    Optional<ClusterPlan> cluster =
        QueryKeys.runsOnCluster(statement)
            ? clusters.define(plan, target, options, lookups, pins, catalog)
            : Optional.empty();
    Set<ObjectName> uses = new HashSet<>(Catalog.userStreams(plan.streams()));
    uses.add(target.name());
    uses.addAll(lookups.asked);
    Pins pinned = pins(plan, written, pins, catalog);
    return new CatalogEntry(
        id,
        name,
        statement,
        StatementText.of(statement),
        Set.copyOf(uses),
        cluster.isPresent() && pins.trustsKey() ? pinned.withStaleClock() : pinned,
        false,
        new Durable(blueprint, Optional.of(target.name()), cluster));
  }

  CatalogEntry subscription(
      long id, Statement.CreateSubscription statement, Pins pins, Catalog catalog) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    SubscriptionKeys.check(statement);
    QuerySyntax query = withoutParameters(statement.query());
    Plan plan = planner.plan(query, List.of(), pins.over(catalog));
    if (query.changes() == ChangeSelectionSpec.IRSTREAM) {
      plan = plan.withOperationColumn();
    }
    if (plan.has(EmitEverySpec.class)) {
      throw refuse(
          "A subscription gives each row once, and under EMIT_EVERY the wall clock would give some"
              + " again after a crash. Thin its rows out with a window, such as TUMBLE");
    }
    Blueprint blueprint = blueprint(id, name, plan, Optional.empty(), 0);
    Definer.requireDistinctNames(
        name, StreamSchema.subscription(name.name(), plan.columns()).columns());
    return new CatalogEntry(
        id,
        name,
        statement,
        StatementText.of(statement),
        Catalog.userStreams(plan.streams()),
        pins(plan, List.of(), pins, catalog),
        false,
        new Durable(blueprint, Optional.of(name), Optional.empty()));
  }

  List<String> explain(Statement.CreateQuery statement, Pins pins, Catalog catalog) {
    Options options = QueryKeys.ofCreate(statement);
    CatalogEntry target = target(statement, catalog);
    Plan plan = plan(statement, target, pins, catalog);
    blueprint(
        Blueprint.CLIENT,
        new ObjectName(statement.kind(), statement.name()),
        plan,
        Optional.empty(),
        0);
    return QueryKeys.runsOnCluster(statement)
        ? clusters.explain(plan, target, options, pins, catalog)
        : plan.explain();
  }

  private static CatalogEntry target(Statement.CreateQuery statement, Catalog catalog) {
    return catalog
        .find(ObjectName.stream(statement.target()))
        .orElseGet(() -> catalog.require(new ObjectName(ObjectKind.SINK, statement.target())));
  }

  /** Gives the rows in the form that the target takes. */
  private Plan plan(
      Statement.CreateQuery statement, CatalogEntry target, Pins pins, Catalog catalog) {
    QuerySyntax query = withoutParameters(statement.query());
    Plan plan = planner.plan(query, List.of(), pins.over(catalog));
    boolean keyed = Durable.isKeyed(target.working());
    if (keyed && query.changes() != ChangeSelectionSpec.RSTREAM && !plan.has(EmitEverySpec.class)) {
      plan = planner.planRelation(query, pins.over(catalog));
    } else if (!keyed && query.changes() == ChangeSelectionSpec.IRSTREAM) {
      plan = plan.withOperationColumn();
    }
    if (target.definition() instanceof SinkBinding sink) {
      plan = named(plan, statement.columns());
      sink.check(plan.columns());
    } else if (!(target.definition() instanceof TableSchema)
        && !(target.definition() instanceof BaseStream stream
            && stream.binding().declared().isMemory())) {
      throw refuse(
          "A standing query writes to a sink, a stream with TYPE='memory' or a table with no WITH,"
              + " and the "
              + target.name()
              + " is none of those");
    }
    return plan;
  }

  private static Blueprint blueprint(
      long id, ObjectName name, Plan plan, Optional<Retention> kept, long correctFor) {
    for (PlanNode.Scan scan : plan.scans()) {
      if (scan.stream().isSubscription()) {
        throw refuse(
            "The %s cannot read the subscription '%s', whose rows go when a client acknowledges them; let it read what that subscription reads"
                .formatted(name, scan.stream().name()));
      }
    }
    if (plan.scans().isEmpty()) {
      throw refuse(
          "The "
              + name
              + " would never change, as its query reads no stream; run it as a plain SELECT");
    }
    if (plan.operators()
        .anyMatch(operator -> operator instanceof LimitSpec limit && limit.asked())) {
      throw refuse(
          "The "
              + name
              + " runs for ever, so its query cannot have a LIMIT; for the top rows write"
              + " ROW_NUMBER() OVER (ORDER BY ...) <= n");
    }
    return new Blueprint(id, plan, kept, correctFor);
  }

  /** No window is corrected whose rows have left the view. */
  private static long correctFor(Options options, Retention retention, Plan plan) {
    long asked = Math.min(options.get(CORRECT_FOR).toMillis(), LONGEST_CORRECTION);
    boolean counted = !retention.hasAge() && !retention.equals(Retention.ALL);
    if (asked < 0) {
      throw options.refuse(CORRECT_FOR, "it cannot be negative; with '0s' no window is corrected");
    }
    if (asked > 0 && options.isGiven(CORRECT_FOR) && counted) {
      throw options.refuse(
          CORRECT_FOR,
          "a RETAIN that counts rows keeps them as they entered; give RETAIN a duration such as"
              + " '30d'");
    }
    if (asked > 0 && options.isGiven(CORRECT_FOR) && !Corrections.of(plan, asked).changesResult()) {
      throw options.refuse(
          CORRECT_FOR,
          "it applies to TUMBLE, HOP or CUMULATE over points, or an ASOF JOIN with no STATE_TTL, on"
              + " event time, where nothing follows but filters, projections with no RAND(), UNION"
              + " ALL, and further such windows or their top-n or joins");
    }
    return counted ? 0 : retention.hasAge() ? Math.min(asked, retention.millis()) : asked;
  }

  private static boolean forgetsRows(OperatorSpec operator) {
    return (operator instanceof GroupAggregateSpec groups && groups.ttl() != StateTtl.FOREVER)
        || (operator instanceof TopNSpec top && top.ttl() != StateTtl.FOREVER);
  }

  private static Pins pins(Plan plan, List<Field> written, Pins earlier, Catalog catalog) {
    StreamCatalog pinned = earlier.over(catalog);
    return Pins.of(
        catalog.lineage(plan.streams()).stream()
            .map(read -> pinned.require(List.of(read.name())))
            .toList(),
        written);
  }

  private static Plan named(Plan plan, List<String> names) {
    if (!names.isEmpty() && names.size() != plan.columns().size()) {
      throw refuse(
          "The INSERT names %d columns, but its query gives %d"
              .formatted(names.size(), plan.columns().size()));
    }
    return names.isEmpty() ? plan : plan.withNames(names);
  }

  private static void requireNoLoop(
      ObjectName name, Plan plan, ObjectName target, Catalog catalog) {
    Set<ObjectName> upstream = new HashSet<>(catalog.lineage(plan.streams()));
    for (boolean grew = true; grew; ) {
      grew = false;
      for (CatalogEntry other : catalog.list(ObjectKind.QUERY)) {
        if (!other.name().equals(name)
            && other.definition() instanceof Durable query
            && upstream.contains(query.target().orElseThrow())) {
          grew |= upstream.addAll(other.pins().read());
        }
      }
    }
    if (upstream.contains(target)) {
      throw refuse(
          "The "
              + name
              + " would feed itself for ever in a loop, as what it reads comes from the "
              + target
              + " that it writes to");
    }
  }

  private static QuerySyntax withoutParameters(QuerySyntax query) {
    if (query.parameterCount() > 0) {
      throw refuse(
          "The query of a subscription, a view or a standing query cannot have parameters");
    }
    return query;
  }

  private static SluiceException refuse(String problem) {
    return new SluiceException(ErrorCode.INVALID_DEFINITION, problem);
  }
}
