package io.sluice.engine.catalog;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Spelling;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The catalog at one moment. Immutable, so a query is planned against one consistent state. */
public final class Catalog implements StreamCatalog {
  private final BaseStream errors;
  private final NavigableMap<ObjectName, CatalogEntry> entries;

  private final List<Successor> successors;

  /** What is stored as having got rows made from {@code sys.errors}, which outlast their query. */
  private final Set<ObjectName> marked;

  // Each part of the engine asks for these at each change.
  private final Supplier<Set<Long>> ids =
      Suppliers.memoize(() -> withSuccessors().map(CatalogEntry::id).collect(Collectors.toSet()));
  private final Supplier<Set<ObjectName>> readByDurables =
      Suppliers.memoize(
          () ->
              localDurables()
                  .flatMap(entry -> entry.pins().read().stream())
                  .collect(Collectors.toSet()));

  private final Supplier<Set<ObjectName>> copiesOfErrors =
      Suppliers.memoize(this::findCopiesOfErrors);

  Catalog(BaseStream errors) {
    this(errors, new TreeMap<>(), List.of(), Set.of());
  }

  private Catalog(
      BaseStream errors,
      NavigableMap<ObjectName, CatalogEntry> entries,
      List<Successor> successors,
      Set<ObjectName> marked) {
    this.errors = errors;
    this.entries = entries;
    this.successors = successors;
    this.marked = marked;
  }

  /**
   * Only these objects and what they use, for a query that must not keep all others in the heap.
   */
  public Catalog restrictedTo(Set<ObjectName> names) {
    NavigableMap<ObjectName, CatalogEntry> kept = new TreeMap<>();
    for (Deque<ObjectName> open = new ArrayDeque<>(names); !open.isEmpty(); ) {
      CatalogEntry entry = entries.get(open.pop());
      if (entry != null && kept.put(entry.name(), entry) == null) {
        open.addAll(entry.uses());
      }
    }
    return new Catalog(errors, kept, List.of(), marked);
  }

  /** {@code sys.errors}. */
  public BaseStream errors() {
    return errors;
  }

  public Optional<CatalogEntry> find(ObjectName name) {
    return Optional.ofNullable(entries.get(name));
  }

  public CatalogEntry require(ObjectName name) {
    return find(name).orElseThrow(() -> missing(name.kind(), name.name()));
  }

  @Override
  public StreamSchema require(List<String> name) {
    if (name.size() == 1
        || (name.size() == 2 && name.get(0).equalsIgnoreCase(Statement.USER_SCHEMA))) {
      return require(ObjectName.stream(name.get(name.size() - 1))).schema();
    }
    if (name.size() == 2 && String.join(".", name).equalsIgnoreCase(errors.name())) {
      return errors.schema();
    }
    return SystemTables.ALL.stream()
        .filter(
            table ->
                name.size() == 2 && String.join(".", name).equalsIgnoreCase(table.displayName()))
        .findFirst()
        .orElseThrow(() -> missing(ObjectKind.STREAM, String.join(".", name)));
  }

  /** The stream behind a schema of this catalog, unless it is derived. */
  public Optional<BaseStream> base(StreamSchema schema) {
    if (schema.displayName().equals(errors.name())) {
      return Optional.of(errors);
    }
    return schema.kind() == StreamSchema.Kind.STREAM
            && require(ObjectName.stream(schema.name())).definition() instanceof BaseStream base
        ? Optional.of(base)
        : Optional.empty();
  }

  public Collection<CatalogEntry> entries() {
    return Collections.unmodifiableCollection(entries.values());
  }

  public List<Successor> successors() {
    return successors;
  }

  /** The views and standing queries that run in the gateway, and the successors. */
  public Stream<CatalogEntry> localDurables() {
    return withSuccessors().filter(entry -> entry.isDurable() && !entry.runsOnCluster());
  }

  public Set<Long> ids() {
    return ids.get();
  }

  /** The users' streams that have events of their own. */
  public List<BaseStream> baseStreams() {
    return entries.values().stream()
        .map(CatalogEntry::definition)
        .filter(BaseStream.class::isInstance)
        .map(BaseStream.class::cast)
        .toList();
  }

  /**
   * The ids of the streams that have one journal for all. A file has one for each of its readers
   * instead.
   */
  public Set<Long> journalledStreams() {
    Set<ObjectName> read = readByDurables();
    return baseStreams().stream()
        .filter(stream -> !stream.binding().isHistorical())
        .filter(stream -> stream.keepsHistory() || read.contains(ObjectName.stream(stream.name())))
        .map(BaseStream::id)
        .collect(Collectors.toSet());
  }

  /** All that the gateway's own views and standing queries read, directly or not. */
  public Set<ObjectName> readByDurables() {
    return readByDurables.get();
  }

  /** All that gets or has got rows made from {@code sys.errors}, directly or not. */
  public Set<ObjectName> copiesOfErrors() {
    return copiesOfErrors.get();
  }

  /**
   * Whether a query's rows are made from {@code sys.errors} or the texts in {@code sys.queries},
   * directly or not.
   */
  public boolean readsErrors(Plan plan) {
    return readsAny(plan, copiesOfErrors());
  }

  boolean isMarked(ObjectName name) {
    return marked.contains(name);
  }

  /**
   * With these among the copies of errors, and those that its queries write to, until each is
   * dropped. A view needs no mark, as its rows are always those of its present query.
   */
  Catalog marking(Set<ObjectName> names) {
    return withMarks(withMarks(Sets.union(marked, names)).copiesOfErrors());
  }

  private Catalog withMarks(Set<ObjectName> names) {
    return new Catalog(
        errors,
        entries,
        successors,
        names.stream()
            .filter(
                name ->
                    find(name).filter(entry -> entry.name().kind() != ObjectKind.VIEW).isPresent())
            .collect(Collectors.toUnmodifiableSet()));
  }

  private Set<ObjectName> findCopiesOfErrors() {
    Set<ObjectName> copies = new HashSet<>(marked);
    for (int known = -1; known < copies.size(); ) {
      known = copies.size();
      for (CatalogEntry entry : entries.values()) {
        if (entry.definition() instanceof Durable query
            && readsAny(query.blueprint().plan(), copies)) {
          copies.add(query.target().orElse(entry.name()));
        }
      }
    }
    return copies;
  }

  private boolean readsAny(Plan plan, Set<ObjectName> copies) {
    return plan.scans().stream()
        .anyMatch(
            scan ->
                scan.stream().schema().equals(Statement.USER_SCHEMA)
                    ? copies.contains(ObjectName.stream(scan.stream().name()))
                    : scan.stream().displayName().equals(errors.name())
                        || SystemTables.readsSecrets(scan));
  }

  /** The views and standing queries that read a stream, directly or not. */
  public List<CatalogEntry> durableReaders(ObjectName stream) {
    return entries.values().stream()
        .filter(entry -> entry.isDurable() && entry.pins().read().contains(stream))
        .toList();
  }

  /** In the order of their names. */
  public List<CatalogEntry> list(ObjectKind kind) {
    return entries.values().stream().filter(entry -> kind.covers(entry.name().kind())).toList();
  }

  /** The users' streams among these, and all that those are derived from. */
  public Set<ObjectName> lineage(List<StreamSchema> streams) {
    Set<ObjectName> lineage = new HashSet<>();
    Deque<ObjectName> open = new ArrayDeque<>(userStreams(streams));
    while (!open.isEmpty()) {
      ObjectName next = open.pop();
      // The readers of a subscription see only its stored rows.
      if (next.kind() == ObjectKind.STREAM
          && lineage.add(next)
          && !require(next).isSubscription()) {
        open.addAll(require(next).uses());
      }
    }
    return lineage;
  }

  public static Set<ObjectName> userStreams(List<StreamSchema> streams) {
    return streams.stream()
        .filter(stream -> stream.schema().equals(Statement.USER_SCHEMA))
        .map(stream -> ObjectName.stream(stream.name()))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** All that uses the object, directly or not, each after whatever of these it uses. */
  List<CatalogEntry> dependents(ObjectName name) {
    List<CatalogEntry> found = new ArrayList<>();
    addDependents(name, new HashSet<>(), found);
    Collections.reverse(found);
    return found;
  }

  Catalog with(CatalogEntry entry) {
    Catalog changed = without(entry.name());
    changed.entries.put(entry.name(), entry);
    return changed;
  }

  /** A successor goes with any change of its view, or of what it reads. */
  Catalog without(ObjectName name) {
    Catalog changed =
        new Catalog(
            errors,
            new TreeMap<>(entries),
            successors.stream()
                .filter(
                    next ->
                        !next.entry().name().equals(name)
                            && !next.entry().pins().read().contains(name))
                .toList(),
            marked);
    changed.entries.remove(name);
    return changed;
  }

  Catalog withSuccessors(List<Successor> all) {
    return new Catalog(errors, entries, List.copyOf(all), marked);
  }

  private Stream<CatalogEntry> withSuccessors() {
    return Stream.concat(entries.values().stream(), successors.stream().map(Successor::entry));
  }

  private void addDependents(ObjectName name, Set<ObjectName> visited, List<CatalogEntry> found) {
    for (CatalogEntry entry : entries.values()) {
      if (entry.uses().contains(name) && visited.add(entry.name())) {
        addDependents(entry.name(), visited, found);
        found.add(entry);
      }
    }
  }

  private SluiceException missing(ObjectKind kind, String name) {
    List<String> known =
        name.contains(".") && kind == ObjectKind.STREAM
            ? Stream.concat(
                    SystemTables.ALL.stream().map(StreamSchema::displayName),
                    Stream.of(errors.name()))
                .toList()
            : entries.keySet().stream()
                .filter(other -> other.kind().namespace() == kind.namespace())
                .map(ObjectName::name)
                .toList();
    return new SluiceException(
        ErrorCode.OBJECT_NOT_FOUND,
        "The "
            + new ObjectName(kind, name)
            + " does not exist"
            + Spelling.similar(name, known)
                .map(nearest -> "; the nearest name is '" + nearest + "'")
                .orElse("; SHOW " + plural(kind) + " lists those that do"));
  }

  private static String plural(ObjectKind kind) {
    return switch (kind) {
      case QUERY -> "QUERIES";
      case PLAIN_VIEW -> "VIEWS";
      default -> kind.name() + "S";
    };
  }
}
