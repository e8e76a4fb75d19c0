package io.sluice.flink.format1;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.FullyFinishedOperatorState;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.apache.flink.runtime.state.filesystem.FsCompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;

/**
 * The {@code _metadata} of a snapshot. If that is of format 1 and has just the job's sources and
 * stages, it reads as if they had the job's uids. Any other reads as it is.
 */
final class RenamedMetadata extends FileStateHandle {
  private static final long serialVersionUID = 1;

  /** The operator's name, and a hash of the plan's text that no later release can compute. */
  private static final Pattern UID = Pattern.compile("(?s)(.*) of [0-9a-f]{64}");

  private final String snapshot;
  private final Map<String, String> uids;

  RenamedMetadata(FsCompletedCheckpointStorageLocation location, Map<String, String> uids) {
    super(location.getMetadataHandle().getFilePath(), location.getMetadataHandle().getStateSize());
    this.snapshot = location.getExternalPointer();
    this.uids = uids;
  }

  @Override
  public FSDataInputStream openInputStream() throws IOException {
    CheckpointMetadata metadata;
    try (DataInputStream in = new DataInputStream(super.openInputStream())) {
      metadata = Checkpoints.loadCheckpointMetadata(in, getClass().getClassLoader(), snapshot);
    }
    Map<String, OperatorState> byName = new HashMap<>();
    for (OperatorState operator : metadata.getOperatorStates()) {
      Matcher uid = UID.matcher(operator.getOperatorUid().orElse(""));
      byName.put(uid.matches() ? uid.group(1) : "", operator);
    }
    if (!byName.keySet().equals(uids.keySet())) {
      return super.openInputStream();
    }
    List<OperatorState> operators =
        uids.entrySet().stream()
            .map(uid -> renamed(requireNonNull(byName.get(uid.getKey())), uid.getValue()))
            .toList();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Checkpoints.storeCheckpointMetadata(
        new CheckpointMetadata(
            metadata.getCheckpointId(),
            operators,
            metadata.getMasterStates(),
            metadata.getCheckpointProperties()),
        out);
    return new ByteStreamStateHandle(snapshot, out.toByteArray()).openInputStream();
  }

  private static OperatorState renamed(OperatorState operator, String uid) {
    OperatorID id = new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(uid));
    // Flink's copy has only the state of the tasks.
    if (operator.isFullyFinished()) {
      return new FullyFinishedOperatorState(
          operator.getOperatorName().orElse(null),
          uid,
          id,
          operator.getParallelism(),
          operator.getMaxParallelism());
    }
    OperatorState copy = operator.copyWithNewIDs(uid, id);
    copy.setCoordinatorState(operator.getCoordinatorState());
    return copy;
  }

  /** High availability stores the handle, and reads it back without the job's classes. */
  private Object writeReplace() {
    return new FileStateHandle(getFilePath(), getStateSize());
  }
}
