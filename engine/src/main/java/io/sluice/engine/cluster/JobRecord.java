package io.sluice.engine.cluster;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.sluice.connectors.cluster.JobCluster;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.plan.StateLayout;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the gateway remembers of a query's job. Each step is stored before it is taken, so that a
 * gateway that was killed in the middle of one finds out how it went.
 *
 * @param layout of the state in its snapshot, if that is known
 * @param starts for each stream, where reading began
 * @param connection the keys of the connection through which the job was submitted
 * @param signature of all that the job was made from; see {@link WantedJob}
 * @param snapshot the latest from which the query can go on
 * @param named empty, or a savepoint that the user has named. It takes the place of the snapshot
 *     only once a job runs from it.
 * @param failure empty unless it has failed
 */
record JobRecord(
    String query,
    Optional<StateLayout> layout,
    Map<String, Map<String, String>> starts,
    Phase phase,
    String jobId,
    Map<String, String> connection,
    String signature,
    Optional<JobCluster.Snapshot> snapshot,
    String named,
    String failure) {

  private static final int FORMAT = 2;

  /** Stored by name. */
  enum Phase {
    /** There is no job, and one may be submitted. */
    STOPPED,
    /** The cluster may or may not have the job. */
    SUBMITTING,
    RUNNING,
    STOPPING,
    /** There is no job, until the user says so. */
    FAILED,
    FINISHED;

    boolean mayHaveJob() {
      return this == SUBMITTING || this == RUNNING || this == STOPPING;
    }
  }

  static JobRecord first(String query, Map<String, Map<String, String>> starts) {
    return new JobRecord(
        query, Optional.empty(), starts, Phase.STOPPED, "", Map.of(), "", Optional.empty(), "", "");
  }

  JobRecord in(Phase next) {
    return new JobRecord(
        query, layout, starts, next, jobId, connection, signature, snapshot, named, "");
  }

  JobRecord failed(String reason) {
    return new JobRecord(
        query, layout, starts, Phase.FAILED, jobId, connection, signature, snapshot, "", reason);
  }

  JobRecord with(Optional<JobCluster.Snapshot> later) {
    return new JobRecord(
        query,
        layout,
        starts,
        phase,
        jobId,
        connection,
        signature,
        later.or(() -> snapshot),
        later.isPresent() ? "" : named,
        failure);
  }

  JobRecord naming(String savepoint) {
    return new JobRecord(
        query,
        layout,
        starts,
        Phase.STOPPED,
        jobId,
        connection,
        signature,
        snapshot,
        savepoint,
        "");
  }

  /** What its next job is to go on from. */
  Optional<JobCluster.Snapshot> origin() {
    return named.isEmpty() ? snapshot : Optional.of(new JobCluster.Snapshot(named, false));
  }

  /** Its own snapshot, unless that may be the one named, whose path has many spellings. */
  Optional<JobCluster.Snapshot> replacedByNamed() {
    return snapshot
        .filter(JobCluster.Snapshot::own)
        .filter(own -> !named.contains(own.path().substring(own.path().lastIndexOf('/') + 1)));
  }

  /** A submission that may have arrived is repeated under its id, which Flink takes only once. */
  JobRecord submitting(WantedJob wanted) {
    String id = phase == Phase.SUBMITTING ? jobId : UUID.randomUUID().toString().replace("-", "");
    return new JobRecord(
        query,
        Optional.of(wanted.layout()),
        starts,
        Phase.SUBMITTING,
        id,
        wanted.connection().options().given(),
        wanted.signature(),
        snapshot,
        named,
        "");
  }

  byte[] encode() {
    StateWriter state = new StateWriter();
    state.writeInt(FORMAT);
    state.writeText(query);
    state.writeBoolean(layout.isPresent());
    layout.ifPresent(known -> known.write(state));
    state.writeValue(starts);
    state.writeText(phase.name());
    state.writeText(jobId);
    state.writeValue(connection);
    state.writeText(signature);
    state.writeBoolean(snapshot.isPresent());
    snapshot.ifPresent(
        saved -> {
          state.writeText(saved.path());
          state.writeBoolean(saved.own());
        });
    state.writeText(named);
    state.writeText(failure);
    return state.toBytes();
  }

  static JobRecord decode(byte[] bytes) {
    StateReader state = new StateReader(bytes);
    checkState(state.readInt() == FORMAT, "A job record has an unknown format");
    return new JobRecord(
        state.readText(),
        state.readBoolean() ? Optional.of(StateLayout.read(state)) : Optional.empty(),
        map(state.readValue(), JobRecord::texts),
        Phase.valueOf(state.readText()),
        state.readText(),
        texts(state.readValue()),
        state.readText(),
        state.readBoolean()
            ? Optional.of(new JobCluster.Snapshot(state.readText(), state.readBoolean()))
            : Optional.empty(),
        state.readText(),
        state.readText());
  }

  private static Map<String, String> texts(@Nullable Object stored) {
    return map(stored, String.class::cast);
  }

  private static <V> Map<String, V> map(@Nullable Object stored, Function<Object, V> values) {
    Map<String, V> map = new TreeMap<>();
    ((Map<?, ?>) requireNonNull(stored))
        .forEach((key, value) -> map.put((String) key, values.apply(value)));
    return map;
  }
}
