package io.sluice.connectors.binding;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.table.lookup.RowIndex;
import io.sluice.connectors.table.lookup.RowOrigin;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** All rows of a file, read as a stream with the same definition would read them. */
record FileTableRows(StreamBinding file, List<Integer> keyColumns) implements RowOrigin {
  @Override
  public void read(List<List<Object>> keys, RowIndex index) throws InterruptedException {
    Reading reading = new Reading(index);
    try (SourceInstance unused = file.openHistory(reading)) {
      reading.done.await();
    }
    if (reading.failure != null) {
      throw reading.failure;
    }
    if (reading.hasRows && !reading.keysWithoutValue.isEmpty()) {
      throw new SluiceException(
          ErrorCode.OBJECT_NOT_FOUND,
          "No row of the file %s has a value for %s, so the join could find none; check that the file names the column as the table does"
              .formatted(
                  file.options().get(SourceType.DATASOURCE),
                  file.columns().get(reading.keysWithoutValue.get(0)).name()));
    }
  }

  @Override
  public void close() {}

  private final class Reading implements SourceListener {
    private final RowIndex index;
    private final BatchDecoder decoder =
        file.newDecoder(DecodeRequest.declared(FieldSelection.ALL, List.of()));
    private final CountDownLatch done = new CountDownLatch(1);
    private final List<Integer> keysWithoutValue = new ArrayList<>(keyColumns);
    private boolean hasRows;
    private @Nullable SluiceException failure;

    Reading(RowIndex index) {
      this.index = index;
    }

    @Override
    public void onMessage(Message message) {
      DecodedBatch batch = decoder.decode(List.of(message));
      batch.rejections().forEach(rejection -> index.skip(rejection.reason()));
      Map<Integer, List<RowIndex.Fault>> faults = new HashMap<>();
      for (FieldFault fault : batch.faults()) {
        keysWithoutValue.remove(fault.path().get(0));
        faults
            .computeIfAbsent(fault.row(), row -> new ArrayList<>())
            .add(new RowIndex.Fault(fault.path().get(0), fault.reason()));
      }
      for (int row = 0; row < batch.rows().size(); row++) {
        List<@Nullable Object> values = batch.rows().box(row, file.columns());
        hasRows = true;
        keysWithoutValue.removeIf(column -> values.get(column) != null);
        index.add(values, faults.getOrDefault(row, List.of()));
      }
    }

    @Override
    public void onRejected(String reason, Message message) {
      index.skip(reason);
    }

    @Override
    public void onDisconnected(String reason) {}

    @Override
    public void onReconnected() {}

    @Override
    public void onEnd() {
      done.countDown();
    }

    @Override
    public void onFailure(SluiceException cause) {
      failure = cause;
      done.countDown();
    }
  }
}
