package io.sluice.engine.subscription;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.journal.Slice;
import java.util.Optional;

/**
 * The rows of a subscription that were not acknowledged at one moment.
 *
 * @param kept those that it still had
 * @param loss the error for whoever needs those before them, if there are any
 */
public record Unacknowledged(long acknowledged, Slice kept, Optional<SluiceException> loss) {}
