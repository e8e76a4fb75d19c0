package io.sluice.engine.catalog;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.StreamStatus;
import io.sluice.engine.problem.ErrorLog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names and columns of the tables in the schema {@code sys}. */
public final class SystemTables {
  public static final StreamSchema STREAMS =
      table(
          "streams",
          text("name"),
          text("type"),
          text("state"),
          count("instances"),
          count("readers"),
          count("events"),
          new Field("events_per_second", DataType.FLOAT),
          count("rejected"),
          count("late"),
          time("cti"),
          count("history"),
          new Field("journalled", DataType.BOOLEAN),
          count("backlog"),
          text("problem"),
          count("gaps"),
          time("gap_from"),
          time("gap_to"),
          text("gap_cause"));

  public static final StreamSchema QUERIES =
      table(
          "queries",
          text("id"),
          text("sql"),
          time("started"),
          count("rows_in"),
          count("rows_out"),
          count("rejected"),
          count("row_errors"),
          count("late"),
          count("state_bytes"),
          count("backlog"),
          time("cti"),
          text("kind"),
          text("state"),
          text("user"),
          text("problem"),
          text("job"));

  public static final StreamSchema SUBSCRIPTIONS =
      table(
          "subscriptions",
          text("name"),
          count("last_position"),
          count("acknowledged"),
          count("oldest_position"),
          count("kept"),
          count("dropped"),
          count("readers"));

  public static final List<StreamSchema> ALL = List.of(QUERIES, STREAMS, SUBSCRIPTIONS);

  private static final Set<String> SECRETS_OF_QUERIES = Set.of("sql", "user", "problem");

  private SystemTables() {}

  /** Whether a scan reads what only admins see of others' queries, and not only their counts. */
  static boolean readsSecrets(PlanNode.Scan scan) {
    return scan.stream().equals(QUERIES)
        && scan.columns().stream().map(ScanColumn::label).anyMatch(SECRETS_OF_QUERIES::contains);
  }

  public static List<@Nullable Object> row(StreamStatus stream) {
    StreamStatus.Counts counts = stream.counts();
    StreamStatus.LastGap gap = stream.lastGap();
    return Arrays.asList(
        stream.name(),
        stream.type(),
        word(stream.state()),
        (long) stream.instances(),
        (long) stream.readers(),
        counts.events(),
        counts.eventsPerSecond(),
        counts.rejected(),
        counts.late(),
        instant(stream.cti()),
        stream.history(),
        stream.journalled(),
        stream.backlog(),
        stream.problem(),
        stream.gaps(),
        gap == null ? null : gap.from(),
        gap == null ? null : gap.to(),
        gap == null ? null : gap.cause());
  }

  public static List<@Nullable Object> row(QueryStatus query) {
    QueryStatus.Counts counts = query.counts();
    return Arrays.asList(
        query.id(),
        query.sql(),
        query.started(),
        counts.rowsIn(),
        counts.rowsOut(),
        counts.rejected(),
        counts.rowErrors(),
        counts.late(),
        counts.stateBytes(),
        counts.backlog(),
        instant(query.cti()),
        word(query.kind()),
        word(query.state()),
        query.user(),
        query.problem(),
        query.job());
  }

  /** A CTI may lie beyond the range of a DATETIME. */
  private static @Nullable Long instant(@Nullable Long cti) {
    return cti == null ? null : Math.max(Values.FIRST_INSTANT, Math.min(cti, Values.LAST_INSTANT));
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static StreamSchema table(String name, Field... columns) {
    return StreamSchema.systemTable(ErrorLog.SCHEMA, name, List.of(columns));
  }

  private static Field text(String name) {
    return new Field(name, DataType.STRING);
  }

  private static Field count(String name) {
    return new Field(name, DataType.BIGINT);
  }

  private static Field time(String name) {
    return new Field(name, DataType.DATETIME);
  }
}
