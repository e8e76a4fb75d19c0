package io.sluice.flink.exchange;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;

/**
 * Marks what is before an operator's CTI as late. Each partition judges its events by its own CTI,
 * so one that was idle or has been added may give some that the others have passed.
 */
public final class LateMarker implements Receiver {
  private final Receiver output;
  private long cti;

  public LateMarker(long cti, Receiver output) {
    this.cti = cti;
    this.output = output;
  }

  @Override
  public void accept(Batch batch) {
    output.accept(batch.behind(cti));
  }

  @Override
  public void advance(long newCti) {
    cti = newCti;
    output.advance(cti);
  }

  @Override
  public void finish() {
    output.finish();
  }
}
