package io.sluice.engine.durable;

import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.subscription.Producer;
import java.util.Locale;
import java.util.Optional;

/** A run of a subscription's query, as its readers see it. */
record SubscriptionProducer(DurableQuery run) implements Producer {
  @Override
  public void awaitWritten() {
    if (problem().isEmpty()) {
      run.awaitWrittenBriefly();
    }
  }

  @Override
  public Optional<String> problem() {
    QueryStatus.State state = run.status().state();
    return state == QueryStatus.State.RUNNING
        ? Optional.empty()
        : Optional.of(
            "The state of its query is '%s'; see sys.queries"
                .formatted(state.name().toLowerCase(Locale.ROOT)));
  }
}
