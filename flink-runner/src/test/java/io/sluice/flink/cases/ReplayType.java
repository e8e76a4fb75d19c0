package io.sluice.flink.cases;

import io.sluice.connectors.StreamBinding;
import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.flink.source.Delivery;
import io.sluice.flink.source.InputType;
import io.sluice.flink.source.OffsetsSource;
import io.sluice.flink.source.PulsingReader;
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
  private static final String POSITION = "position";

  @Override
  public String name() {
    return "replay";
  }

  @Override
  public Source define(Options options, Environment environment) {
    return new Source() {
      @Override
      public boolean isHistorical() {
        return true;
      }

      @Override
      public SourceInstance open(Codec codec, SourceListener listener) {
        throw new SluiceException(ErrorCode.UNSUPPORTED_QUERY, "Only a job can read a tape");
      }
    };
  }

  @Override
  public boolean hasPartitions() {
    return false;
  }

  @Override
  public Map<String, String> startOf(StreamBinding stream) {
    return Map.of(POSITION, String.valueOf(Tape.named(stream.options().get(DATASOURCE)).length()));
  }

  @Override
  public OffsetsSource source(Job.Input input, Job.Limits limits) {
    return new Player(
        InputType.bind(input, limits).options().get(DATASOURCE),
        Integer.parseInt(input.start().get(POSITION)));
  }

  private static final class Player extends OffsetsSource {
    private static final long serialVersionUID = 1;
    private final String tape;
    private final int start;

    Player(String tape, int start) {
      this.tape = tape;
      this.start = start;
    }

    @Override
    public SourceReader<Delivery, Offsets> createReader(SourceReaderContext context) {
      return new Head(Tape.named(tape), start);
    }
  }

  private static final class Head extends PulsingReader<OffsetsSource.Offsets> {
    private final Tape tape;
    private int position;

    Head(Tape tape, int position) {
      this.tape = tape;
      this.position = position;
    }

    @Override
    protected InputStatus read(ReaderOutput<Delivery> output) {
      Tape.Entry entry = tape.at(position).orElse(null);
      if (entry == null) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      if (entry instanceof Tape.End) {
        return InputStatus.END_OF_INPUT;
      }
      position++;
      if (entry instanceof Tape.Insert insert) {
        output.collect(new Delivery.Messages(0, insert.messages()));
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
    protected Delivery.Pulse pulse() {
      boolean quiet = position == tape.length();
      return new Delivery.Pulse(Set.of(0), true, quiet ? Set.of(0) : Set.of(), quiet, 0, null);
    }

    @Override
    public void addSplits(List<OffsetsSource.Offsets> restored) {
      restored.forEach(split -> position = Integer.parseInt(split.offsets().get(POSITION)));
    }

    @Override
    public List<OffsetsSource.Offsets> snapshotState(long checkpoint) {
      return List.of(new OffsetsSource.Offsets(Map.of(POSITION, String.valueOf(position))));
    }

    @Override
    public void start() {}

    @Override
    public void close() {}
  }
}
