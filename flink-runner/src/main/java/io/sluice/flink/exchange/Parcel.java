package io.sluice.flink.exchange;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LateMark;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * What one Flink record holds: whole updates for one port of one task, or an error for the sink.
 * The record is a key of {@link ShardKeys} and these bytes. None is ever in a checkpoint.
 *
 * @param silence 1 if its sender's inputs have all fallen silent, -1 if that is over, and otherwise
 *     0
 */
public record Parcel(int port, List<Batch> batches, @Nullable String error, int silence) {
  public static final TypeInformation<Tuple2<Integer, byte[]>> TYPE =
      Types.TUPLE(Types.INT, Types.PRIMITIVE_ARRAY(Types.BYTE));

  /** Leads from every operator to a sink with {@code SEND_ERROR}. */
  public static final OutputTag<Tuple2<Integer, byte[]>> ERRORS = new OutputTag<>("errors", TYPE);

  public static Parcel ofError(String error) {
    return new Parcel(0, List.of(), error, 0);
  }

  public StreamRecord<Tuple2<Integer, byte[]>> toRecord(int key) {
    StateWriter bytes = new StateWriter();
    bytes.writeInt(port);
    bytes.writeInt(batches.size());
    for (Batch batch : batches) {
      BatchCodec.write(batch, bytes);
      bytes.writeMarks(batch.removals(), batch.size());
      bytes.writeMarks(batch.continuations(), batch.size());
      writeLate(batch, bytes);
    }
    bytes.writeValue(error);
    bytes.writeInt(silence);
    return new StreamRecord<>(Tuple2.of(key, bytes.toBytes()));
  }

  public static Parcel of(StreamRecord<Tuple2<Integer, byte[]>> record) {
    StateReader bytes = new StateReader(record.getValue().f1);
    int port = bytes.readInt();
    List<Batch> batches = new ArrayList<>();
    for (int left = bytes.readInt(); left > 0; left--) {
      Batch batch = BatchCodec.read(bytes);
      batches.add(
          batch
              .withRemovals(bytes.readMarks(batch.size()))
              .withContinuations(bytes.readMarks(batch.size()))
              .withLate(readLate(batch, bytes))
              .withEndsMidUpdate(left > 1));
    }
    return new Parcel(port, batches, (String) bytes.readValue(), bytes.readInt());
  }

  private static void writeLate(Batch batch, StateWriter bytes) {
    bytes.writeBoolean(batch.late() != null);
    for (int row = 0; batch.late() != null && row < batch.size(); row++) {
      bytes.writeLong(batch.dueAt(row) - batch.starts()[row]);
    }
  }

  private static @Nullable LateMark @Nullable [] readLate(Batch batch, StateReader bytes) {
    if (!bytes.readBoolean()) {
      return null;
    }
    @Nullable LateMark[] marks = new LateMark[batch.size()];
    for (int row = 0; row < marks.length; row++) {
      long lag = bytes.readLong();
      marks[row] = lag == 0 ? null : new LateMark(batch.starts()[row] + lag);
    }
    return marks;
  }
}
