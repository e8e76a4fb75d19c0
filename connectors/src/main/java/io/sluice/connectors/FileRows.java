package io.sluice.connectors;

import io.sluice.connectors.decode.BatchDecoder;
import io.sluice.connectors.decode.DecodeRequest;
import io.sluice.connectors.decode.DecodedBatch;
import io.sluice.connectors.decode.FieldFault;
import io.sluice.connectors.lookup.RowIndex;
import io.sluice.connectors.lookup.RowOrigin;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** All rows of a file, read as a stream with the same definition would read them. */
record FileRows(StreamBinding file) implements RowOrigin {
  @Override
  public void read(List<List<Object>> keys, RowIndex index) throws InterruptedException {
    Reading reading = new Reading(index);
    try (SourceInstance unused = file.openHistory(reading)) {
      reading.done.await();
    }
    if (reading.failure != null) {
      throw reading.failure;
    }
  }

  @Override
  public void close() {}

  private final class Reading implements SourceListener {
    private final RowIndex index;
    private final BatchDecoder decoder =
        file.newDecoder(DecodeRequest.declared(FieldSelection.ALL, List.of()));
    private final CountDownLatch done = new CountDownLatch(1);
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
        faults
            .computeIfAbsent(fault.row(), row -> new ArrayList<>())
            .add(new RowIndex.Fault(fault.path().get(0), fault.reason()));
      }
      for (int row = 0; row < batch.rows().size(); row++) {
        index.add(batch.rows().box(row, file.columns()), faults.getOrDefault(row, List.of()));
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
