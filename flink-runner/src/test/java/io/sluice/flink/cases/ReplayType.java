package io.sluice.flink.cases;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.flink.source.InputType;
import io.sluice.flink.source.OffsetsSource;
import io.sluice.flink.source.PulsingReader;
import io.sluice.flink.source.SourceRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;

/** {@code TYPE='replay'}: a stream that a job reads from the {@link Tape} in its DATASOURCE. */
public final class ReplayType implements SourceType, InputType {
  /** Begins the name of a tape that stands for a live source. */
  static final String LIVE = "live-";

  private static final String POSITION = "position";
  private static final String READER = "reader";

  @Override
  public String name() {
    return "replay";
  }

  @Override
  public Source define(Options options, Environment environment) {
    return new Source() {
      @Override
      public boolean isHistorical() {
        return !options.get(DATASOURCE).startsWith(LIVE);
      }

      /** Another source, as a tape does not end by itself. */
      @Override
      public Source history() {
        return define(options, environment);
      }

      @Override
      public SourceInstance open(Codec codec, SourceListener listener) {
        // Only a job reads a tape. A view of it can be defined, and stays empty.
        return () -> {};
      }
    };
  }

  @Override
  public boolean hasPartitions() {
    return false;
  }

  @Override
  public Map<String, String> startOf(StreamBinding stream) {
    Tape tape = Tape.named(stream.options().get(DATASOURCE));
    return Map.of(
        READER, String.valueOf(tape.addReader()), POSITION, String.valueOf(tape.length()));
  }

  @Override
  public OffsetsSource source(Job.Input input, Job.Limits limits) {
    return new Player(
        InputType.bind(input, limits).options().get(DATASOURCE),
        Integer.parseInt(input.start().get(READER)),
        Integer.parseInt(input.start().get(POSITION)));
  }

  private static final class Player extends OffsetsSource {
    private static final long serialVersionUID = 1;
    private final String tape;
    private final int reader;
    private final int start;

    Player(String tape, int reader, int start) {
      this.tape = tape;
      this.reader = reader;
      this.start = start;
    }

    @Override
    public SourceReader<SourceRecord, Offsets> createReader(SourceReaderContext context) {
      return new Head(Tape.named(tape), reader, start);
    }
  }

  private static final class Head extends PulsingReader<OffsetsSource.Offsets> {
    private final Tape tape;
    private final int reader;
    private final Map<Long, Integer> positionAtCheckpoint = new HashMap<>();
    private int position;

    Head(Tape tape, int reader, int position) {
      this.tape = tape;
      this.reader = reader;
      this.position = position;
    }

    @Override
    protected InputStatus read(ReaderOutput<SourceRecord> output) {
      Tape.Entry entry = tape.at(position).orElse(null);
      if (entry == null) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      if (entry instanceof Tape.End) {
        return InputStatus.END_OF_INPUT;
      }
      position++;
      if (entry instanceof Tape.Insert insert) {
        output.collect(new SourceRecord.Messages(0, insert.messages()));
      } else if (entry instanceof Tape.Advance advance) {
        output.emitWatermark(new Watermark(advance.cti()));
      }
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    protected CompletableFuture<Void> readable() {
      return tape.reaches(position);
    }

    @Override
    protected SourceRecord.Pulse pulse() {
      boolean quiet = position == tape.length();
      return new SourceRecord.Pulse(
          Set.of(0), true, quiet ? Set.of(0) : Set.of(), quiet, 0, 0, null);
    }

    @Override
    public void addSplits(List<OffsetsSource.Offsets> restored) {
      restored.forEach(split -> position = Integer.parseInt(split.offsets().get(POSITION)));
    }

    @Override
    public List<OffsetsSource.Offsets> snapshotState(long checkpoint) {
      positionAtCheckpoint.put(checkpoint, position);
      return List.of(new OffsetsSource.Offsets(Map.of(POSITION, String.valueOf(position))));
    }

    /** Its barrier has then passed every operator, and so has all that was read before it. */
    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      tape.confirm(reader, positionAtCheckpoint.remove(checkpoint));
    }

    @Override
    public void start() {}

    /** At the end of a tape, Flink closes its reader only after a last checkpoint. */
    @Override
    public void close() {
      tape.confirm(reader, Integer.MAX_VALUE);
    }
  }
}
