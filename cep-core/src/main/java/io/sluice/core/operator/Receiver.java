package io.sluice.core.operator;

import io.sluice.core.batch.Batch;
import java.util.function.Consumer;

/** One input of an operator, or the end of a pipeline. Called from one thread at a time. */
public interface Receiver {
  /** Ignores all. */
  Receiver NOBODY = untimed(batch -> {}, () -> {});

  /** One to which time means nothing. */
  static Receiver untimed(Consumer<Batch> rows, Runnable end) {
    return new Receiver() {
      @Override
      public void accept(Batch batch) {
        rows.accept(batch);
      }

      @Override
      public void advance(long cti) {}

      @Override
      public void finish() {
        end.run();
      }
    };
  }

  /**
   * Takes events. The batch is never empty. If an operator from here on uses time, an event that
   * starts before the last CTI has a {@link LateMark}.
   */
  void accept(Batch batch);

  /** Says that every event that starts before {@code cti} has been given. It never goes back. */
  void advance(long cti);

  /** Says that the input has ended. Nothing is called afterwards. */
  void finish();
}
