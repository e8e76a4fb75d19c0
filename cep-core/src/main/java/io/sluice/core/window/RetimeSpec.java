package io.sluice.core.window;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.List;

/**
 * Makes the results of a window points at one of their bounds, so that a further window can be cut
 * by that bound. Input: such results, through any filters, projections and window top-n. The
 * columns pass unchanged, and the CTI is one that no later row can start before.
 *
 * <p>By {@code window_start}, that CTI is the start of the earliest window that may be open. For
 * windows that events cut, it is the latest start seen. Partitioned sessions of unlimited length
 * have no such time, and are refused.
 *
 * @param column the input column that holds the bound
 * @param window the window that made the input
 */
public record RetimeSpec(int column, Bound bound, Window window) implements OperatorSpec {
  /** Which bound a column holds. */
  public enum Bound {
    START,
    END
  }

  public RetimeSpec {
    if (bound == Bound.START && window instanceof Window.State && !window.partition().isEmpty()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The start of a partitioned STATEWINDOW cannot be the time of a further window, since it"
              + " may be any time ago; use its end");
    }
    if (bound == Bound.START
        && window instanceof Window.Session session
        && !session.partition().isEmpty()
        && session.longest() == Window.Session.UNLIMITED) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The window_start of partitioned sessions cannot be the time of a further window, since a"
              + " session may have started any time ago; use window_end");
    }
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new RetimeOperator(this, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return StateDescriptor.of("retime", 1, inputs)
        .with("bound", bound)
        .passing(inputs.get(0).columns());
  }

  /** It follows the rows only behind windows that have no key. */
  @Override
  public Sharding sharding() {
    return Sharding.any(column -> column);
  }

  @Override
  public String explain() {
    return "Retime to " + (bound == Bound.START ? "window_start" : "window_end");
  }
}
