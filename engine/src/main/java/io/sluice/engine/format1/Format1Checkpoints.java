package io.sluice.engine.format1;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.sluice.core.state.StateReader;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Broken;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.engine.durable.Checkpoint;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.EntryCodec;
import io.sluice.engine.journal.Head;
import io.sluice.engine.journal.LogPosition;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.StateLayout;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.storage.CheckpointStore;
import io.sluice.storage.Log;
import io.sluice.storage.Storage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Migrates the checkpoints of views and standing queries, each once its definition works.
 *
 * <p>Those who read a view had copies of it, each at a position of its own, and now follow the
 * journal of its changes. A reader first gets the difference between its copy's rows and the
 * view's. One that is behind should get each change, so the view goes back to that copy and gives
 * them again, unless it could then come to other rows than it has.
 */
public final class Format1Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(Format1Checkpoints.class);

  /** Of the journals that are made here. */
  private static final String IDENTITY = "format 1";

  /** The functions of format 1 that give another value when a row is computed again. */
  private static final Pattern VARYING =
      Pattern.compile(
          "(?i)\\b((RAND|RAND_INTEGER|NOW|CURDATE|CURTIME)\\s*\\(|(CURRENT_(TIMESTAMP|DATE|TIME)|LOCALTIME(STAMP)?)\\b)");

  private final Storage storage;
  private final CheckpointStore store;

  /** Those that may have only checkpoints of format 1; null before the first look. */
  private @Nullable Set<Long> left;

  public Format1Checkpoints(Storage storage) {
    this.storage = storage;
    this.store = storage.checkpoints();
  }

  /** Migrates all that can be, in one transaction, and gives their ids. */
  public Set<Long> migrate(Catalog catalog) {
    if (left == null) {
      left =
          catalog.entries().stream()
              .filter(CatalogEntry::isDurable)
              .map(CatalogEntry::id)
              .filter(this::isOld)
              .collect(Collectors.toCollection(HashSet::new));
    }
    Set<Long> old = left;
    // Each before the views that it reads.
    List<CatalogEntry> all =
        catalog.entries().stream()
            .filter(entry -> old.contains(entry.id()))
            .sorted(Comparator.comparingInt(entry -> -entry.pins().read().size()))
            .toList();
    List<CatalogEntry> ready = ready(all);
    if (!ready.isEmpty()) {
      Set<ObjectName> read = catalog.readByDurables();
      storage.atomically(() -> new Pass(catalog, read).migrate(ready));
    }
    Set<Long> done = ready.stream().map(CatalogEntry::id).collect(Collectors.toSet());
    old.removeAll(done);
    return done;
  }

  private boolean isOld(long id) {
    List<Long> generations = store.generations(id);
    // The oldest is the smallest, and is written anew with the others.
    return Lists.reverse(generations).stream()
        .flatMap(generation -> store.load(id, generation).stream())
        .findFirst()
        .filter(parts -> !Checkpoint.isCurrent(parts))
        .isPresent();
  }

  /** A view waits for a broken reader that is behind it, whose backlog would be lost. */
  private List<CatalogEntry> ready(List<CatalogEntry> all) {
    List<CatalogEntry> waiting = new ArrayList<>();
    all.stream().filter(entry -> entry.definition() instanceof Broken).forEach(waiting::add);
    for (int index = 0; index < waiting.size(); index++) {
      CatalogEntry blocker = waiting.get(index);
      for (CatalogEntry entry : all) {
        if (!waiting.contains(entry)
            && (reads(entry, blocker) || (reads(blocker, entry) && isBehind(blocker, entry)))) {
          LOG.error(
              "The {} is migrated only with the {}; mend or drop that",
              entry.name(),
              blocker.name());
          waiting.add(entry);
        }
      }
    }
    return all.stream().filter(entry -> !waiting.contains(entry)).toList();
  }

  private static boolean reads(CatalogEntry reader, CatalogEntry view) {
    return view.name().kind() == ObjectKind.VIEW && reader.pins().read().contains(view.name());
  }

  private boolean isBehind(CatalogEntry reader, CatalogEntry view) {
    List<Checkpoint.Mark> theirs = newestMarks(reader);
    return newestMarks(view).stream()
        .anyMatch(
            mark ->
                theirs.stream()
                    .anyMatch(
                        other ->
                            other.stored()
                                && other.journal().equals(mark.journal())
                                && other.position().after() < mark.position().after()));
  }

  private List<Checkpoint.Mark> newestMarks(CatalogEntry entry) {
    return saved(entry).findFirst().map(Format1Circuit.Saved::marks).orElse(List.of());
  }

  /** Those that are not damaged, the newest first. */
  private Stream<Format1Circuit.Saved> saved(CatalogEntry entry) {
    return store.generations(entry.id()).stream()
        .flatMap(generation -> store.load(entry.id(), generation).stream())
        .filter(parts -> !Checkpoint.isCurrent(parts))
        .map(Format1Circuit.Saved::decode);
  }

  private final class Pass {
    private final Catalog catalog;
    private final Set<ObjectName> read;

    /** By id, the state that each goes on from. */
    private final Map<Long, Format1Circuit> chosen = new HashMap<>();

    /** By a view's id, the copies of it in the states of its readers. */
    private final ListMultimap<Long, Format1Circuit> copies = ArrayListMultimap.create();

    Pass(Catalog catalog, Set<ObjectName> read) {
      this.catalog = catalog;
      this.read = read;
    }

    void migrate(List<CatalogEntry> entries) {
      List<CatalogEntry> related = new ArrayList<>();
      for (CatalogEntry entry : entries) {
        Optional<Format1Circuit> own = newest(entry);
        boolean goesBack = own.isEmpty() || isRepeatable(entry);
        // Of equal positions the first is taken, which is its own.
        Stream.concat(
                own.stream(),
                copies.removeAll(entry.id()).stream().filter(copy -> goesBack && isReached(copy)))
            .reduce(BinaryOperator.minBy(Comparator.comparingLong(Format1Circuit::position)))
            .ifPresent(earliest -> chosen.put(entry.id(), earliest));
        Format1Circuit circuit = chosen.get(entry.id());
        if (circuit != null && (isRead(entry) || !circuit.copies.isEmpty())) {
          related.add(entry);
          circuit.copies.forEach(copy -> copies.put(copy.blueprint.id(), copy));
        } else {
          // At once, so that not all states are in the heap together.
          write(entry);
          chosen.remove(entry.id());
        }
      }
      related.forEach(this::write);
    }

    /** Whether a view gives the same rows when it works through the same events again. */
    private boolean isRepeatable(CatalogEntry view) {
      return Stream.concat(Stream.of(view), view.pins().read().stream().map(catalog::require))
          .noneMatch(
              each ->
                  each.name().kind() == ObjectKind.TABLE
                      || (!(each.definition() instanceof BaseStream)
                          && VARYING.matcher(each.sql()).find()));
    }

    /** Whether the journals still go back to it. */
    private boolean isReached(Format1Circuit copy) {
      return copy.allMarks()
          .filter(Checkpoint.Mark::stored)
          .allMatch(mark -> mark.position().after() >= storage.trimmed(mark.journal()));
    }

    private Optional<Format1Circuit> newest(CatalogEntry entry) {
      return saved(entry)
          .filter(saved -> !saved.state().isEmpty())
          .flatMap(
              saved -> {
                try {
                  StateReader state = new StateReader(saved.state());
                  Format1Circuit circuit =
                      new Format1Circuit(
                          blueprint(entry), catalog, state, saved.marks().iterator());
                  if (!state.isAtEnd()) {
                    throw new IllegalStateException("it holds more than the plan has");
                  }
                  return Stream.of(circuit);
                } catch (RuntimeException e) {
                  LOG.error(
                      "A checkpoint of the {} does not fit its plan: {}",
                      entry.name(),
                      e.toString());
                  return Stream.empty();
                }
              })
          .findFirst();
    }

    /** Checkpoints that could not be read stay as they are. */
    private void write(CatalogEntry entry) {
      Set<Long> generations = Set.copyOf(store.generations(entry.id()));
      long next = Collections.max(generations) + 1;
      Format1Circuit circuit = chosen.get(entry.id());
      Optional<Checkpoint> first = first(entry);
      if (circuit != null) {
        List<Checkpoint.Input> ofViews =
            circuit.copies.stream().map(copy -> input(circuit, copy)).toList();
        Optional<Checkpoint.Mark> changes =
            isRead(entry) ? Optional.of(beginJournal(entry, circuit.position())) : Optional.empty();
        circuit.toCheckpoint(ofViews, changes).save(storage, entry, next, Set.of());
      }
      first.ifPresent(
          checkpoint ->
              checkpoint.save(storage, entry, 0, circuit == null ? generations : Set.of(next)));
    }

    /** Where it began in its streams, to be rebuilt from. A standing query on a view cannot be. */
    private Optional<Checkpoint> first(CatalogEntry entry) {
      Blueprint blueprint = blueprint(entry);
      return store
          .load(entry.id(), 0)
          .map(Format1Circuit.Saved::decode)
          .filter(saved -> saved.state().isEmpty() || blueprint.kept().isPresent())
          .map(
              saved ->
                  new Checkpoint(
                      CircuitLayout.of(blueprint, StateLayout.of(blueprint.plan().root())),
                      ownMarks(blueprint, saved.marks().iterator()).stream()
                          .map(Checkpoint.Input::new)
                          .toList(),
                      Optional.empty(),
                      List.of(),
                      Map.of()));
    }

    /** Takes the marks of a circuit and its copies, and gives those of its own scans. */
    private List<Checkpoint.Mark> ownMarks(Blueprint blueprint, Iterator<Checkpoint.Mark> marks) {
      List<Checkpoint.Mark> own = new ArrayList<>();
      for (PlanNode.Scan scan : blueprint.plan().everyScan().toList()) {
        if (scan.stream().kind() == StreamSchema.Kind.VIEW) {
          ownMarks(blueprint(catalog.require(ObjectName.stream(scan.stream().name()))), marks);
        } else if (marks.hasNext()) {
          own.add(marks.next());
        }
      }
      return own;
    }

    /**
     * A standing query that is ahead of the view stays there, lest it give rows twice. A copy's
     * rows may have other times or random values than the view's, which only a reader with state
     * must hear.
     */
    private Checkpoint.Input input(Format1Circuit reader, Format1Circuit copy) {
      Format1Circuit view = viewOf(copy);
      boolean standing = reader.blueprint.kept().isEmpty();
      Format1Circuit from = standing && copy.position() > view.position() ? copy : view;
      boolean byTime =
          standing
              && !reader.hasOperatorState()
              && (from.position() == copy.position() || !copy.blueprint.plan().changing());
      return new Checkpoint.Input(
          mark(copy.blueprint.id(), from.position()),
          reader.started ? Optional.empty() : Optional.of(copy.firstRows()),
          from.updateFrom(copy, byTime));
    }

    private Format1Circuit viewOf(Format1Circuit copy) {
      return chosen.getOrDefault(copy.blueprint.id(), copy);
    }

    private Checkpoint.Mark beginJournal(CatalogEntry view, long position) {
      Checkpoint.Mark mark = mark(view.id(), position);
      EntryCodec codec = new EntryCodec(view.name().name(), mark.journal());
      Log<Entry> log = storage.log(mark.journal(), codec);
      log.trim(new Log.Trim(position, Log.Trim.NONE.note()));
      log.append(
          List.of(),
          codec.encode(
              new Head(mark.position(), Map.of(), new LogPosition(0, 0), IDENTITY, false),
              List.of()),
          Optional.empty());

      return mark;
    }

    private boolean isRead(CatalogEntry entry) {
      return entry.name().kind() == ObjectKind.VIEW && read.contains(entry.name());
    }
  }

  private static Checkpoint.Mark mark(long view, long position) {
    return new Checkpoint.Mark(String.valueOf(view), IDENTITY, true, new LogPosition(position, 0));
  }

  private static Blueprint blueprint(CatalogEntry entry) {
    return ((Durable) entry.working()).blueprint();
  }
}
