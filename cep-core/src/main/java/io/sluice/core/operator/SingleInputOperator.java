package io.sluice.core.operator;

import io.sluice.core.batch.Batch;
import java.util.function.UnaryOperator;

/** An operator that is its own only input, and by default hands time and the end straight on. */
public abstract class SingleInputOperator implements Operator, Receiver {
  protected final Receiver output;

  protected SingleInputOperator(Receiver output) {
    this.output = output;
  }

  /** One that passes on what a function makes of each batch, unless that is empty. */
  public static SingleInputOperator mapping(Receiver receiver, UnaryOperator<Batch> function) {
    return new SingleInputOperator(receiver) {
      @Override
      public void accept(Batch batch) {
        Batch result = function.apply(batch);
        if (result.size() > 0) {
          output.accept(result);
        }
      }
    };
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
