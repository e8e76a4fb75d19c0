package io.sluice.engine.log;

import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.core.batch.Rows;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a memory stream's stored columns.
 *
 * @param later see {@link DecodedBatch#later}
 */
public record SentRows(Rows rows, @Nullable Rows later) {}
