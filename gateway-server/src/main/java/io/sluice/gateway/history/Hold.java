package io.sluice.gateway.history;

import java.util.function.Consumer;

/** Keeps a log from trimming what follows a place. */
public final class Hold implements AutoCloseable {
  private final Consumer<Hold> onClose;
  private volatile Place place;

  Hold(Place place, Consumer<Hold> onClose) {
    this.place = place;
    this.onClose = onClose;
  }

  public Place place() {
    return place;
  }

  public void moveTo(Place later) {
    place = later;
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
