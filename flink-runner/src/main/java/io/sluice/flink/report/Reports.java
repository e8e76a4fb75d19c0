package io.sluice.flink.report;

import io.sluice.connectors.cluster.TaskReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.accumulators.Accumulator;

/**
 * The latest report of each task. As an accumulator it reaches the job manager with each heartbeat,
 * and is still there when the job is over. The heartbeat's thread reads it while the task writes.
 */
@SuppressWarnings("NonApiType") // Flink wants a type that is Serializable.
public final class Reports implements Accumulator<TaskReport, ArrayList<TaskReport>> {
  public static final String NAME = "sluice";

  private static final long serialVersionUID = 1;

  private volatile Map<String, TaskReport> latest = Map.of();

  @Override
  public void add(TaskReport report) {
    Map<String, TaskReport> next = new HashMap<>(latest);
    next.put(report.id(), report);
    latest = next;
  }

  @Override
  public ArrayList<TaskReport> getLocalValue() {
    return new ArrayList<>(latest.values());
  }

  @Override
  public void resetLocal() {
    latest = Map.of();
  }

  @Override
  public void merge(Accumulator<TaskReport, ArrayList<TaskReport>> other) {
    other.getLocalValue().forEach(this::add);
  }

  @Override
  public Reports clone() {
    Reports copy = new Reports();
    copy.latest = latest;
    return copy;
  }
}
