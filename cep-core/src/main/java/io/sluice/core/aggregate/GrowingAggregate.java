package io.sluice.core.aggregate;

import io.sluice.core.spi.UserAggregate;

/** An aggregate whose state may grow with its values, so that partial totals would repeat them. */
public interface GrowingAggregate<S> extends UserAggregate<S> {
  boolean keepsValues();
}
