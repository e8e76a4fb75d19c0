package io.sluice.engine.catalog;

import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.statement.Statement;
import java.time.Duration;
import java.util.List;

/** The keys of {@code CREATE SUBSCRIPTION}. */
public final class SubscriptionKeys {
  private static final Option<Retention> RETAIN =
      StreamKeys.retain("How many rows are kept until they are acknowledged, or how long.");

  private static final Retention DEFAULT = Retention.ALL.within(Duration.ofDays(7).toMillis());

  private SubscriptionKeys() {}

  /** A definition whose text cannot be parsed keeps all its rows. */
  public static Retention retention(Statement.Create statement) {
    return statement instanceof Statement.CreateSubscription subscription
        ? StreamKeys.retainIn(subscription.options()).orElse(DEFAULT)
        : Retention.ALL;
  }

  static void check(Statement.CreateSubscription statement) {
    Options options = Options.of(statement.options(), List.of(RETAIN, QueryKeys.ENGINE));
    if (options.get(QueryKeys.ENGINE) != QueryKeys.Engine.LOCAL) {
      throw options.refuse(
          QueryKeys.ENGINE,
          "a subscription numbers and stores its rows in the gateway, so it runs there; let a query"
              + " on Flink write to a Kafka topic, and subscribe to a stream on that");
    }
  }
}
