package io.sluice.connectors.format.decode;

import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a list of messages decoded to. Everything is in the order of arrival.
 *
 * @param later the rows with the later instant for each local time that the clocks show twice; null
 *     if they have none
 * @param rowMessages for each row, the message that it came from
 */
public record DecodedBatch(
    Rows rows,
    @Nullable Rows later,
    List<Message> rowMessages,
    List<Rejection> rejections,
    List<FieldFault> faults) {}
