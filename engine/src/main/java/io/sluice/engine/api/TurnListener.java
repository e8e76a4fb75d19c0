package io.sluice.engine.api;

/** Is told, on a statement's own thread, while that waits for its turn to write to tables. */
public interface TurnListener {
  TurnListener NONE =
      new TurnListener() {
        @Override
        public void waitBegins() {}

        @Override
        public void waitEnds() {}
      };

  void waitBegins();

  /** Follows each {@link #waitBegins}, however the wait has ended. */
  void waitEnds();
}
