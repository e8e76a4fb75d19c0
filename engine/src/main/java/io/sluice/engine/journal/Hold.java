package io.sluice.engine.journal;

import java.util.function.Consumer;

/** Keeps a log from trimming what follows a place. */
public final class Hold implements AutoCloseable {
  private final Consumer<Hold> onClose;
  private volatile LogPosition place;

  Hold(LogPosition place, Consumer<Hold> onClose) {
    this.place = place;
    this.onClose = onClose;
  }

  public LogPosition place() {
    return place;
  }

  public void moveTo(LogPosition later) {
    place = later;
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
