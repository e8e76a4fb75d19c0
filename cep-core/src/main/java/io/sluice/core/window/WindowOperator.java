package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;

/** The base of the operators that run a {@link WindowSpec}. */
abstract class WindowOperator extends TimedOperator {
  final WindowOutput results;
  private final int visible;

  WindowOperator(WindowSpec spec, Release release, OperatorContext context, Receiver output) {
    super(release, spec.input(), spec.shardColumns(), spec.outputFields(), context, output);
    results = new WindowOutput(buffer, spec.outputFields().size());
    visible = spec.visible();
  }

  @Override
  protected boolean judgesLateEvents() {
    return true;
  }

  static void checkWindowsPerEvent(long windows, WindowSpec spec, OperatorContext context) {
    if (windows > context.maxWindowsPerEvent()) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "An event falls into %d windows of %s, and the limit is %d; make the windows further apart, or raise --max-windows-per-event"
              .formatted(windows, spec.window().explain(), context.maxWindowsPerEvent()));
    }
  }

  final boolean isVisible(Column[] input, int row) {
    return visible == WindowSpec.ALL_VISIBLE || isTrue(input[visible], row);
  }

  static boolean isTrue(Column condition, int row) {
    return !condition.isNull(row) && ((LongColumn) condition).values()[row] != 0;
  }
}
