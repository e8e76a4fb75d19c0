package io.sluice.flink.format1;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.CheckpointStorageAccess;
import org.apache.flink.runtime.state.CompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.ConfigurableCheckpointStorage;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStorageAccess;
import org.apache.flink.runtime.state.filesystem.FsCompletedCheckpointStorageLocation;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/**
 * Flink's storage in files, but the job manager reads the snapshot that a job starts from as {@link
 * RenamedMetadata}. So the gateway need not see the snapshot, and nothing is written to it. Flink's
 * own {@code setUidHash} would not do, as it leaves out the state of a source's enumerator.
 */
public final class Format1Savepoints implements ConfigurableCheckpointStorage {
  private static final long serialVersionUID = 1;

  /** The job's uids, by the names of their operators. */
  private final Map<String, String> uids;

  private final FileSystemCheckpointStorage plain;

  private Format1Savepoints(FileSystemCheckpointStorage plain, Map<String, String> uids) {
    this.plain = plain;
    this.uids = uids;
  }

  /** Each uid in the graph must be a name, {@code " with layout "} and a digest. */
  public static void allowIn(StreamGraph graph, ReadableConfig settings) {
    Map<String, String> uids = new HashMap<>();
    for (StreamNode node : graph.getStreamNodes()) {
      String uid = node.getTransformationUID();
      uids.put(uid.substring(0, uid.lastIndexOf(" with layout ")), uid);
    }
    ClassLoader loader = Format1Savepoints.class.getClassLoader();
    graph.setCheckpointStorage(
        new Format1Savepoints(
            FileSystemCheckpointStorage.createFromConfig(settings, loader), uids));
    // Only these settings take the storage to the cluster.
    graph.createJobCheckpointingSettings();
  }

  @Override
  public CheckpointStorage configure(ReadableConfig settings, ClassLoader loader) {
    return new Format1Savepoints(plain.configure(settings, loader), uids);
  }

  @Override
  public CompletedCheckpointStorageLocation resolveCheckpoint(String path) throws IOException {
    return plain.resolveCheckpoint(path);
  }

  @Override
  public CheckpointStorageAccess createCheckpointStorage(JobID job) throws IOException {
    return new FsCheckpointStorageAccess(
        plain.getCheckpointPath(),
        plain.getSavepointPath(),
        job,
        plain.getMinFileSizeThreshold(),
        plain.getWriteBufferSize()) {
      @Override
      public CompletedCheckpointStorageLocation resolveCheckpoint(String path) throws IOException {
        FsCompletedCheckpointStorageLocation found = resolveCheckpointPointer(path);
        return new FsCompletedCheckpointStorageLocation(
            found.getExclusiveCheckpointDir().getFileSystem(),
            found.getExclusiveCheckpointDir(),
            new RenamedMetadata(found, uids),
            found.getExternalPointer());
      }
    };
  }
}
