package io.sluice.core.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Hosts an operator: keeps what it gives, and checks that it keeps the rules of a receiver. */
public final class Recorder implements Receiver, OperatorContext {
  public static final long MAX_WINDOWS = 1000;

  private final List<Field> fields;
  private final List<Event> events = new ArrayList<>();
  private final List<String> errors = new ArrayList<>();
  private final List<String> marked = new ArrayList<>();
  private long cti = Long.MIN_VALUE;
  private boolean finished;

  public Recorder(List<Field> fields) {
    this.fields = fields;
  }

  @Override
  public void accept(Batch batch) {
    assertThat(finished).isFalse();
    assertThat(batch.size()).isBetween(1, Batch.PREFERRED_SIZE);
    assertThat(batch.rows().columns()).hasSameSizeAs(fields);
    for (int row = 0; row < batch.size(); row++) {
      long start = batch.starts()[row];
      if (batch.isLate(row)) {
        marked.add(start + " behind " + batch.dueAt(row));
      }
      if (batch.dueAt(row) < cti) {
        throw new AssertionError("A row at " + start + " came after the CTI " + cti);
      }
      events.add(
          new Event(
              start,
              batch.end(row),
              batch.closedArrival(row),
              batch.isRemoval(row),
              batch.continuesUpdate(row),
              batch.rows().box(row, fields)));
    }
  }

  @Override
  public void advance(long newCti) {
    if (finished || newCti < cti) {
      throw new AssertionError("The CTI " + newCti + " came after " + cti + " or the end");
    }
    cti = newCti;
  }

  @Override
  public void finish() {
    assertThat(finished).isFalse();
    finished = true;
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    errors.add(reason + ": " + row.get());
  }

  @Override
  public void checkAlive() {}

  @Override
  public long maxWindowsPerEvent() {
    return MAX_WINDOWS;
  }

  public List<Event> events() {
    return events;
  }

  public List<List<Object>> rows() {
    return events.stream().map(Event::values).toList();
  }

  /** The rows of each update. */
  public List<List<Event>> updates() {
    List<List<Event>> updates = new ArrayList<>();
    for (Event event : events) {
      if (!event.continues()) {
        updates.add(new ArrayList<>());
      }
      updates.get(updates.size() - 1).add(event.continuing(false));
    }
    return updates;
  }

  public List<List<String>> canonicalUpdates() {
    return updates().stream().map(Harness::canonical).toList();
  }

  public List<String> errors() {
    return errors;
  }

  /** The times of the rows that it has given as late. */
  public List<String> marked() {
    return marked;
  }

  public long cti() {
    return cti;
  }

  public boolean finished() {
    return finished;
  }
}
