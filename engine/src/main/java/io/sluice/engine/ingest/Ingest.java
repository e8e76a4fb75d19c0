package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import io.sluice.connectors.intake.Problem;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.engine.problem.LatestProblems;
import io.sluice.engine.problem.LoggedProblem;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All running streams of an engine, and the count of their source instances. */
public final class Ingest implements ErrorLog {
  private final Settings settings;
  private final Workers workers;
  private final Journals journals;
  private final DecoderStates decoderStates;

  private final Map<Long, LiveStream> streams = new ConcurrentHashMap<>();
  private final LiveStream errors;
  private final LatestProblems latest = new LatestProblems();
  private final Semaphore sourcesLeft;

  public Ingest(Settings settings, Workers workers, Journals journals, BaseStream errors) {

    this.settings = settings;
    this.workers = workers;
    this.journals = journals;
    this.decoderStates = new DecoderStates(journals.storage());

    this.sourcesLeft = new Semaphore((int) settings.number(Setting.MAX_SOURCE_INSTANCES));
    this.errors = new LiveStream(this, errors);
    this.errors.beginHistory().noteWrite();
  }

  public LiveStream live(BaseStream stream) {
    return stream.isSystem()
        ? errors
        : streams.computeIfAbsent(stream.id(), unused -> new LiveStream(this, stream));
  }

  public Journals journals() {
    return journals;
  }

  /**
   * Gives each stream its definition in the catalog, and a journal if it needs one.
   *
   * @return opens their sources, which must wait until new queries have taken their places in the
   *     journals; its result completes when all have been opened, or have failed to
   */
  public Supplier<CompletableFuture<?>> update(Catalog catalog) {
    Set<Long> journalled = catalog.journalledStreams();
    List<Supplier<CompletableFuture<?>>> openings =
        catalog.baseStreams().stream()
            .flatMap(
                stream -> live(stream).update(stream, journalled.contains(stream.id())).stream())
            .toList();
    return () ->
        CompletableFuture.allOf(
            openings.stream().map(Supplier::get).toArray(CompletableFuture<?>[]::new));
  }

  /** Ends and deletes the history that the catalog has no use for. */
  public void prune(Catalog catalog) {
    Set<Long> ids = catalog.ids();
    for (Long id : Set.copyOf(streams.keySet())) {
      LiveStream stream = requireNonNull(streams.get(id));
      stream.keepFileJournalsOf(ids);
      if (!ids.contains(id)) {
        stream.close(new SluiceException(ErrorCode.STREAM_DROPPED, "The stream was dropped"), true);
        streams.remove(id);
      }
    }
    decoderStates.keepOnly(ids);
    // A stream whose definition is broken keeps its journal.
    Set<Long> unjournalled =
        Sets.difference(
            catalog.baseStreams().stream().map(BaseStream::id).collect(Collectors.toSet()),
            catalog.journalledStreams());
    journals.deleteUnless(
        name -> {
          List<Long> owners =
              Stream.of(name.split("/"))
                  .filter(CharMatcher.inRange('0', '9')::matchesAllOf)
                  .map(Long::valueOf)
                  .toList();

          return ids.containsAll(owners)
              && (owners.size() != 1 || !unjournalled.contains(owners.get(0)));
        });
  }

  /** Closes all sources that keep history, and waits for them. */
  public void close() {
    SluiceException stopping =
        new SluiceException(ErrorCode.CONNECTION_LOST, "The engine is stopping");
    CompletableFuture.allOf(
            streams.values().stream()
                .map(
                    stream ->
                        CompletableFuture.runAsync(
                            () -> stream.close(stopping, false), workers::block))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  @Override
  public void write(Problem problem, @Nullable String queryId) {
    LoggedProblem logged = LoggedProblem.at(workers.clock().millis(), problem, queryId);
    latest.add(logged);
    errors.writes().log(ErrorLog.row(logged));
  }

  public List<LoggedProblem> latestProblems() {
    return latest.newestFirst();
  }

  DecoderStates decoderStates() {
    return decoderStates;
  }

  Workers workers() {
    return workers;
  }

  TimeAssigner newTimeAssigner(BaseStream stream) {
    return new TimeAssigner(stream.timed(), settings.number(Setting.MAX_QUERY_STATE));
  }

  void reserveSource(BaseStream stream) {
    if (!sourcesLeft.tryAcquire()) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The source of %s cannot be opened, as %s source instances are open; with SHARED=TRUE all queries on a stream use one"
              .formatted(stream.name(), settings.describe(Setting.MAX_SOURCE_INSTANCES)));
    }
  }

  void releaseSource() {
    sourcesLeft.release();
  }
}
