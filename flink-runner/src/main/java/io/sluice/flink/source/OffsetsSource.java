package io.sluice.flink.source;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.spi.Resumption;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A source that has no splits to hand out. Each reader keeps the offsets that it goes on from, as
 * the one split in its state.
 */
public abstract class OffsetsSource
    implements Source<SourceRecord, OffsetsSource.Offsets, OffsetsSource.Offsets> {
  private static final long serialVersionUID = 1;

  /** As in a {@link Resumption}. */
  public record Offsets(Map<String, String> offsets) implements SourceSplit {
    @Override
    public String splitId() {
      return "offsets";
    }
  }

  @Override
  public final Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public final SplitEnumerator<Offsets, Offsets> createEnumerator(
      SplitEnumeratorContext<Offsets> context) {
    return new NoSplits();
  }

  @Override
  public final SplitEnumerator<Offsets, Offsets> restoreEnumerator(
      SplitEnumeratorContext<Offsets> context, Offsets none) {
    return new NoSplits();
  }

  @Override
  public final SimpleVersionedSerializer<Offsets> getSplitSerializer() {
    return new Codec();
  }

  @Override
  public final SimpleVersionedSerializer<Offsets> getEnumeratorCheckpointSerializer() {
    return new Codec();
  }

  private static final class Codec implements SimpleVersionedSerializer<Offsets> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Offsets split) {
      StateWriter state = new StateWriter();
      state.writeValue(split.offsets);
      return state.toBytes();
    }

    @Override
    public Offsets deserialize(int version, byte[] bytes) {
      Map<String, String> offsets = new HashMap<>();
      ((Map<?, ?>) requireNonNull(new StateReader(bytes).readValue()))
          .forEach((partition, offset) -> offsets.put((String) partition, (String) offset));
      return new Offsets(offsets);
    }
  }

  private static final class NoSplits implements SplitEnumerator<Offsets, Offsets> {
    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int task, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<Offsets> splits, int task) {}

    @Override
    public void addReader(int task) {}

    @Override
    public Offsets snapshotState(long checkpoint) {
      return new Offsets(Map.of());
    }

    @Override
    public void close() {}
  }
}
