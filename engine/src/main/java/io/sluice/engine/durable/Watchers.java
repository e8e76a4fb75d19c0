package io.sluice.engine.durable;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.query.ViewReader;
import io.sluice.engine.query.Views;
import io.sluice.engine.scheduler.Workers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The outlet of a view: the clients' queries that follow its changes. */
final class Watchers implements DurableOutput {
  private final Workers workers;
  private final Runnable wake;
  private final List<ViewReader> readers = new CopyOnWriteArrayList<>();
  private volatile @Nullable SluiceException closed;

  Watchers(Workers workers, Runnable wake) {
    this.workers = workers;
    this.wake = wake;
  }

  /** Called on the view's task, so that no change comes between the rows and the first change. */
  Views.Watch add(ViewReader reader, ViewRows rows) {
    reader.begin(rows);
    readers.add(reader);
    SluiceException reason = closed;
    if (reason != null) {
      reader.fail(reason);
    }
    return new Views.Watch() {
      @Override
      public void resume() {
        wake.run();
      }

      @Override
      public void close() {
        readers.remove(reader);
        wake.run();
      }
    };
  }

  @Override
  public void rows(Batch batch) {
    readers.forEach(reader -> reader.change(batch));
  }

  @Override
  public boolean isCrowded() {
    return !readers.stream().allMatch(ViewReader::hasRoom);
  }

  @Override
  public void afterRows(Runnable action) {
    workers.block(action);
  }

  @Override
  public void close(SluiceException reason) {
    closed = reason;
    readers.forEach(reader -> reader.fail(reason));
  }
}
