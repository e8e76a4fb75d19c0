package io.sluice.planner.spill;

/** Counts as the query's state until it is closed, and goes to disk before it is too large. */
public abstract class SpillingState implements HeldState, AutoCloseable {
  protected final SpillContext run;

  protected SpillingState(SpillContext run) {
    this.run = run;
    run.hold(this);
  }

  @Override
  public boolean spills() {
    return true;
  }

  /** Frees its memory and its files. It may be called again. */
  @Override
  public final void close() {
    run.release(this);
    free();
  }

  protected abstract void free();

  protected final boolean mustSpill() {
    return run.mustSpill(this);
  }
}
