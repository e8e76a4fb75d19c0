package io.sluice.core.operator;

/** An operator that is its own only input, and by default hands time and the end straight on. */
public abstract class SingleInputOperator implements Operator, Receiver {
  protected final Receiver output;

  protected SingleInputOperator(Receiver output) {
    this.output = output;
  }

  @Override
  public final Receiver input(int port) {
    return this;
  }

  @Override
  public void advance(long cti) {
    output.advance(cti);
  }

  @Override
  public void finish() {
    output.finish();
  }
}
