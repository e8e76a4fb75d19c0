package io.sluice.benchmarks.harness;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * {@code TYPE='supplied'}: a plug-in whose messages come from code in this JVM. From there on they
 * go the way of any source's.
 */
public final class SuppliedSourceType implements SourceType {
  private static final Queue<SourceListener> OPENED = new ConcurrentLinkedQueue<>();

  /** What takes the messages for the query that has just been started. */
  public static SourceListener opened() {
    return OPENED.remove();
  }

  @Override
  public String name() {
    return "supplied";
  }

  @Override
  public Source define(Options options, Environment environment) {
    return (codec, listener) -> {
      OPENED.add(listener);
      return () -> {};
    };
  }
}
