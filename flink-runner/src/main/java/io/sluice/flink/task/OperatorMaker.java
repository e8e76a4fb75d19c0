package io.sluice.flink.task;

import io.sluice.core.spi.SluiceException;
import io.sluice.flink.report.FailurePolicy;
import io.sluice.flink.source.SourceRecord;
import java.io.Serializable;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Makes an operator on its task. */
public final class OperatorMaker extends AbstractStreamOperatorFactory<Tuple2<Integer, byte[]>>
    implements OneInputStreamOperatorFactory<SourceRecord, Tuple2<Integer, byte[]>> {
  private static final long serialVersionUID = 1;

  /** All that an operator is made from. */
  public interface Spec extends Serializable {
    Class<? extends StreamOperator<?>> type();

    StreamOperator<Tuple2<Integer, byte[]>> create(
        StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters);
  }

  private final Spec spec;

  public OperatorMaker(Spec spec) {
    this.spec = spec;
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // As Flink declares it.
  public <T extends StreamOperator<Tuple2<Integer, byte[]>>> T createStreamOperator(
      StreamOperatorParameters<Tuple2<Integer, byte[]>> parameters) {
    try {
      return (T) spec.create(parameters);
    } catch (SluiceException e) {
      throw FailurePolicy.of(e);
    }
  }

  @Override
  public Class<? extends StreamOperator<?>> getStreamOperatorClass(ClassLoader loader) {
    return spec.type();
  }
}
