package io.sluice.gateway.ingest;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.catalog.BaseStream;
import io.sluice.gateway.catalog.ObjectName;
import io.sluice.gateway.problem.ErrorLog;
import io.sluice.gateway.problem.Problem;
import io.sluice.gateway.settings.Setting;
import io.sluice.gateway.settings.Settings;
import io.sluice.gateway.work.Workers;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** All running streams of an engine, and the count of their source instances. */
public final class Ingest implements ErrorLog {
  private final Settings settings;
  private final Workers workers;
  private final BaseStream errors;
  private final LiveStream liveErrors = new LiveStream(this);
  private final Map<ObjectName, LiveStream> streams = new ConcurrentHashMap<>();
  private final Semaphore sourcesLeft;

  public Ingest(Settings settings, Workers workers, BaseStream errors) {
    this.settings = settings;
    this.workers = workers;
    this.errors = errors;
    this.sourcesLeft = new Semaphore((int) settings.number(Setting.MAX_SOURCE_INSTANCES));
  }

  public LiveStream live(BaseStream stream) {
    return stream.equals(errors)
        ? liveErrors
        : streams.computeIfAbsent(
            ObjectName.stream(stream.schema().name()), unused -> new LiveStream(this));
  }

  /** Forgets a stream that is gone. Its feeds close as their queries fail. */
  public void forget(ObjectName stream) {
    streams.remove(stream);
  }

  @Override
  public void write(Problem problem, @Nullable String queryId) {
    liveErrors.write(errors, () -> ErrorLog.row(problem, queryId));
  }

  Workers workers() {
    return workers;
  }

  Entrance newEntrance(BaseStream stream) {
    return new Entrance(stream, settings.number(Setting.MAX_QUERY_STATE));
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
