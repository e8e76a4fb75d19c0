package io.sluice.engine.visibility;

import com.google.common.base.Suppliers;
import io.sluice.connectors.secret.Addresses;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.Role;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.catalog.SystemTables;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.engine.problem.LoggedProblem;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.statement.ObjectKind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one user sees. An admin sees all but passwords. Anyone else sees only the keys that allow
 * it, and neither the queries of others nor their errors.
 */
public final class Visibility {
  private final Caller caller;
  private final QueryOwners owners;
  private final ErrorCopies copies;
  private final Supplier<List<QueryStatus>> allQueries;

  public Visibility(Caller caller, Supplier<List<QueryStatus>> allQueries) {
    this(caller, new QueryOwners(), new ErrorCopies(), allQueries);
  }

  private Visibility(
      Caller caller,
      QueryOwners owners,
      ErrorCopies copies,
      Supplier<List<QueryStatus>> allQueries) {
    this.caller = caller;
    this.owners = owners;
    this.copies = copies;
    this.allQueries = allQueries;
  }

  public Visibility of(Caller other) {
    return new Visibility(other, owners, copies, allQueries);
  }

  public String definition(CatalogEntry entry) {
    return seesAll() ? entry.sql() : MaskedDefinitions.of(entry);
  }

  /** The user's own, and the views and standing queries. */
  public List<QueryStatus> queries(Catalog catalog) {
    return seesAll()
        ? allQueries.get()
        : allQueries.get().stream()
            .filter(query -> query.user() == null || caller.name().equals(query.user()))
            .map(
                query ->
                    query.kind() == QueryStatus.Kind.STANDING
                        ? masked(query, catalog)
                        : withoutErrors(query, catalog))
            .toList();
  }

  public List<LoggedProblem> problems(List<LoggedProblem> all) {
    if (seesAll()) {
      return all;
    }
    ErrorFilterSpec.ValuesRule showsValues = valuesRule();
    return all.stream()
        .filter(problem -> seesErrorsOf(problem.queryId()))
        .map(
            problem ->
                showsValues.test(problem.queryId(), problem.stream(), problem.time())
                    ? problem
                    : withoutValues(problem))
        .toList();
  }

  /**
   * Starts a query of the user. The rows of the system tables that are not theirs are gone before
   * any of its expressions can get at them, also below a plain view or a derived stream.
   */
  public Outcome.Result start(Plan plan, Catalog catalog, Function<Plan, Outcome.Result> starter) {
    if (seesAll()) {
      return starter.apply(plan);
    }
    Optional<SluiceException> refusal = ErrorCopies.refusal(plan, catalog.copiesOfErrors());
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    Outcome.Result result =
        starter.apply(
            plan.scans().stream().anyMatch(Visibility::isSystem) ? restrict(plan, catalog) : plan);
    owners.add(result, caller.name());
    copies.watch(result.query(), plan);
    return result;
  }

  /** Whether a query of the user gives rows that are made from all users' rows of sys.errors. */
  public boolean copiesErrors(Plan plan, Catalog catalog) {
    return seesAll() && !plan.streams().isEmpty() && catalog.readsErrors(plan);
  }

  /** Ends the queries that may not read on. Called before the catalog's queries write anything. */
  public void update(Catalog catalog, long now) {
    copies.update(catalog, now);
  }

  private boolean seesAll() {
    return caller.role().includes(Role.ADMIN);
  }

  /**
   * The id of a client's query is a number. Any other is the name of a view or a standing query.
   */
  private boolean seesErrorsOf(@Nullable String id) {
    return id == null
        || !id.chars().allMatch(Character::isDigit)
        || owners.isOwner(caller.name(), id);
  }

  /**
   * Tells by a query's id and the time whether the user sees the rows that it loses, and why. Those
   * of a standing query hold parts of its text and its constants, so of the named queries only
   * today's views and subscriptions pass, from their start on.
   */
  private ErrorFilterSpec.ValuesRule valuesRule() {
    Map<String, Long> views = new HashMap<>();
    Set<String> others = new HashSet<>();
    for (QueryStatus query : allQueries.get()) {
      if (query.kind() == QueryStatus.Kind.VIEW || query.kind() == QueryStatus.Kind.SUBSCRIPTION) {
        views.put(query.id(), query.started());
      } else {
        others.add(query.id());
      }
    }
    views.keySet().removeAll(others);
    return (id, stream, time) ->
        id == null
            ? stream == null || !copies.mayQuote(stream, time)
            : (time >= views.getOrDefault(id, Long.MAX_VALUE) && !copies.mayQuote(id, time))
                || owners.isOwner(caller.name(), id);
  }

  private static LoggedProblem withoutValues(LoggedProblem problem) {
    return new LoggedProblem(
        problem.time(),
        problem.kind(),
        problem.stream(),
        problem.queryId(),
        ErrorFilterSpec.HIDDEN_REASON,
        null);
  }

  private Plan restrict(Plan plan, Catalog catalog) {
    PlanNode root =
        restrict(plan.root(), Suppliers.memoize(() -> queries(catalog)), new IdentityHashMap<>());
    return new Plan(
        plan.columns(), root, plan.streams(), plan.changing(), plan.origins(), plan.time());
  }

  /** A node that several others read stays one node. */
  private PlanNode restrict(
      PlanNode node,
      Supplier<List<QueryStatus>> queries,
      IdentityHashMap<PlanNode, PlanNode> done) {
    PlanNode known = done.get(node);
    if (known != null) {
      return known;
    }
    PlanNode restricted = node;
    List<PlanNode> inputs =
        node.inputs().stream().map(input -> restrict(input, queries, done)).toList();
    if (node instanceof PlanNode.Step step) {
      restricted = new PlanNode.Step(step.operator(), inputs);
    } else if (node instanceof PlanNode.Finite finite) {
      restricted = new PlanNode.Finite(finite.operator(), inputs);
    } else if (node instanceof PlanNode.Scan scan && isSystem(scan)) {
      if (scan.stream().name().equals(ErrorLog.NAME)) {
        restricted = ErrorFilterSpec.over(scan, this::seesErrorsOf, valuesRule());
      } else if (scan.stream().name().equals(SystemTables.QUERIES.name())) {
        restricted = new PlanNode.Finite(new ListedQueries(scan, queries), List.of());
      }
    }
    done.put(node, restricted);
    return restricted;
  }

  private static boolean isSystem(PlanNode.Scan scan) {
    return scan.stream().schema().equals(ErrorLog.SCHEMA);
  }

  /** Its latest warning shows a row that it has lost. */
  private static QueryStatus withoutErrors(QueryStatus query, Catalog catalog) {
    return query.user() == null
            && query.problem() != null
            && catalog.copiesOfErrors().contains(ObjectName.stream(query.id()))
        ? query.with(query.state(), ErrorFilterSpec.HIDDEN_REASON)
        : query;
  }

  private static QueryStatus masked(QueryStatus query, Catalog catalog) {
    Optional<CatalogEntry> entry = catalog.find(new ObjectName(ObjectKind.QUERY, query.id()));
    // That of one which runs is its latest warning, with the row that it has lost.
    String problem = query.state() == QueryStatus.State.RUNNING ? null : query.problem();
    return new QueryStatus(
        query.id(),
        query.kind(),
        query.state(),
        null,
        entry.map(MaskedDefinitions::of).orElse(Addresses.MASK),
        query.started(),
        query.counts(),
        query.cti(),
        problem == null ? null : masked(query.state(), problem),
        query.job());
  }

  /** A sink's own words may repeat anything that the query has sent it. */
  private static String masked(QueryStatus.State state, String problem) {
    return (state == QueryStatus.State.WAITING ? "It waits and will reconnect" : "It has a problem")
        + Addresses.firstIn(problem).map(address -> " (" + address + ")").orElse("")
        + ". "
        + ErrorFilterSpec.HIDDEN_REASON;
  }
}
