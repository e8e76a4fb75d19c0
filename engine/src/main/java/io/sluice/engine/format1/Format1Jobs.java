package io.sluice.engine.format1;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.cluster.JobTable;
import io.sluice.planner.plan.StateLayout;
import java.util.Optional;

/**
 * Converts the records of jobs on a cluster. Each is replaced in one write and says its own format,
 * so a conversion that was cut short is finished by the next. Their savepoints stay as they are.
 */
public final class Format1Jobs {
  private static final int NEXT_FORMAT = 2;

  private Format1Jobs() {}

  public static void convert(JobTable table, Catalog catalog) {
    table
        .load()
        .forEach(
            (id, stored) ->
                stored
                    .filter(Format1Jobs::isFormat1)
                    .ifPresent(record -> table.save(id, convert(record, layoutOf(id, catalog)))));
  }

  /**
   * Format 1 had a hash of the plan's text where the layout now is. A query that is broken or
   * dropped has no layout to give, and its record gets that of its next job.
   */
  public static byte[] convert(byte[] record, Optional<StateLayout> layout) {
    StateReader in = new StateReader(record);
    StateWriter out = new StateWriter();
    out.writeInt(NEXT_FORMAT);
    out.writeText(in.readText());
    in.readText();
    out.writeBoolean(layout.isPresent());
    layout.ifPresent(known -> known.write(out));
    // The starts, the phase, the job's id and the connection.
    copyValues(4, in, out);
    // With no signature, a job that still runs is stopped with a savepoint and gets the new jars.
    in.readText();
    out.writeText("");
    boolean hasSnapshot = in.readBoolean();
    out.writeBoolean(hasSnapshot);
    if (hasSnapshot) {
      out.writeText(in.readText());
      out.writeBoolean(in.readBoolean());
    }
    // The named savepoint and the failure.
    copyValues(2, in, out);
    return out.toBytes();
  }

  /** It begins with the tag of a text, and later formats with the high byte of their number. */
  private static boolean isFormat1(byte[] record) {
    return new StateReader(record).readBoolean();
  }

  private static Optional<StateLayout> layoutOf(long id, Catalog catalog) {
    return catalog.entries().stream()
        .filter(entry -> entry.id() == id && entry.definition() instanceof Durable)
        .flatMap(entry -> ((Durable) entry.definition()).cluster().stream())
        .map(plan -> plan.stages().layout())
        .findFirst();
  }

  private static void copyValues(int count, StateReader in, StateWriter out) {
    for (int left = count; left > 0; left--) {
      out.writeValue(in.readValue());
    }
  }
}
