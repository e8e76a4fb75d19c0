package io.sluice.flink.exchange;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * The end of a stage. It gives each task of the next its part of a batch as one record, so that
 * rows stay in columns. An update that spans batches is held until it is whole, as the records of
 * several senders come mixed. So nothing is held between two calls of an operator, nor at a
 * barrier.
 */
public final class Sender implements Receiver {
  private final StageRoute route;
  private final OutputTag<Tuple2<Integer, byte[]>> tag;
  private final Output<StreamRecord<Tuple2<Integer, byte[]>>> output;
  private final LongConsumer time;
  private final List<Lane> lanes;
  private final int[] laneOfShard = new int[Operator.SHARDS];

  /**
   * {@code time} is told each CTI after the rows before it, and {@code Long.MAX_VALUE} at the end.
   */
  public Sender(
      StageRoute route,
      int ownTask,
      Output<StreamRecord<Tuple2<Integer, byte[]>>> output,
      LongConsumer time) {
    this.route = route;
    this.tag = route.tag();
    this.output = output;
    this.time = time;
    IntStream tasks =
        route.key().isEmpty()
            ? IntStream.of(ownTask % route.tasks())
            : IntStream.range(0, route.tasks());
    this.lanes = tasks.mapToObj(task -> new Lane(ShardKeys.ofTask(task, route.tasks()))).toList();
    Arrays.setAll(laneOfShard, shard -> ShardKeys.taskOf(shard, route.tasks()));
  }

  @Override
  public void accept(Batch batch) {
    if (lanes.size() == 1) {
      lanes.get(0).held.add(batch);
    } else {
      split(batch);
    }
    if (!batch.endsMidUpdate()) {
      send();
    }
  }

  @Override
  public void advance(long cti) {
    send();
    time.accept(cti);
  }

  @Override
  public void finish() {
    advance(Long.MAX_VALUE);
  }

  /**
   * Tells every task of the next stage. Flink's own idleness would let one sender's watermark
   * overtake the rows of another.
   */
  public void tellSilence(boolean silent) {
    Parcel parcel = new Parcel(route.port(), List.of(), null, silent ? 1 : -1);
    for (int task = 0; task < route.tasks(); task++) {
      output.collect(tag, parcel.toRecord(ShardKeys.ofTask(task, route.tasks())));
    }
  }

  private void split(Batch batch) {
    Column[] key = Keys.columns(batch.rows(), route.key());
    for (int row = 0; row < batch.size(); row++) {
      lanes.get(laneOfShard[Keys.shard(key, row)]).pick(row);
    }
    lanes.forEach(lane -> lane.takePicked(batch));
  }

  private void send() {
    for (Lane lane : lanes) {
      if (!lane.held.isEmpty()) {
        output.collect(tag, new Parcel(route.port(), lane.held, null, 0).toRecord(lane.key));
        lane.held.clear();
      }
    }
  }

  /** The rows for one task. */
  private static final class Lane {
    final int key;
    final List<Batch> held = new ArrayList<>();
    private final RowSelector selector = new RowSelector();
    private int[] picked = new int[16];
    private int count;

    Lane(int key) {
      this.key = key;
    }

    void pick(int row) {
      if (count == picked.length) {
        picked = Arrays.copyOf(picked, 2 * count);
      }
      picked[count++] = row;
    }

    void takePicked(Batch batch) {
      if (count == 0) {
        selector.skip(batch);
      } else {
        held.add(selector.select(batch, picked, count, batch.rows().gather(picked, count)));
        count = 0;
      }
    }
  }
}
