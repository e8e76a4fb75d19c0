package io.sluice.engine.catalog;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.intake.TimedStream;
import io.sluice.connectors.spi.SourceType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.TimeFormula;
import io.sluice.core.time.TimePolicy;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A stream that has events of its own, as a derived one does not.
 *
 * @param id that of its catalog entry
 * @param shared whether all queries read one instance of the source
 * @param origin equal for two definitions whose sources are the same
 */
public record BaseStream(
    long id,
    StreamSchema schema,
    StreamBinding binding,
    TimePolicy time,
    boolean shared,
    Optional<Retention> retain,
    Origin origin) {

  /** The keys that a source and a format read, and the connection and schemas that those name. */
  public record Origin(List<Map.Entry<String, String>> keys, List<Object> definitions) {}

  public TimedStream timed() {
    return new TimedStream(name(), binding, time, schema.timeFields(), schema.timeFormulas());
  }

  BaseStream withSchema(StreamSchema newSchema) {
    return new BaseStream(id, newSchema, binding, time, shared, retain, origin);
  }

  public boolean hasEdges() {
    return time.eventModel() == EventModel.EDGE;
  }

  public String name() {
    return schema.displayName();
  }

  public boolean isSystem() {
    return !schema.schema().equals(Statement.USER_SCHEMA);
  }

  /** Whether it has a journal even while no view or standing query reads it. */
  public boolean keepsHistory() {
    return retain.isPresent() || binding.isStateful();
  }

  public Retention retention() {
    return retain.orElse(Retention.DEFAULT);
  }

  public Optional<String> dataSource() {
    return binding.options().find(SourceType.DATASOURCE);
  }

  /**
   * Whether the events of an earlier definition are events of this one too, with the same times.
   */
  public boolean continues(BaseStream earlier) {
    List<Field> before = earlier.schema.columns();
    return binding.type().equals(earlier.binding.type())
        && requireNonNull(schema.time()).continues(requireNonNull(earlier.schema.time()))
        && computesTimeAs(earlier)
        && schema.isSchemaless() == earlier.schema.isSchemaless()
        && schema.columns().stream().limit(before.size()).toList().equals(before);
  }

  private boolean computesTimeAs(BaseStream earlier) {
    Map<String, TimeFormula> own = schema.timeFormulas();
    Map<String, TimeFormula> others = earlier.schema.timeFormulas();
    return own.keySet().equals(others.keySet())
        && own.entrySet().stream()
            .allMatch(
                each -> each.getValue().computesAs(requireNonNull(others.get(each.getKey()))));
  }

  /** The name of its journal for a view or a standing query. Of a file each has its own. */
  public String journalFor(long reader) {
    return binding().isHistorical() ? id() + "/" + reader : String.valueOf(id());
  }
}
