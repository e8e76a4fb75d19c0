package io.sluice.driver.listener;

import io.sluice.driver.frame.NamedType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What all events of one subscription share. Safe for many threads. */
final class EventShape {
  private final List<NamedType> columns;
  private final List<String> labels;
  private final Map<Class<?>, RecordReader> recordReaders = new ConcurrentHashMap<>();

  EventShape(List<NamedType> columns) {
    this.columns = columns;
    this.labels = columns.stream().map(NamedType::name).toList();
  }

  List<NamedType> columns() {
    return columns;
  }

  int indexOf(String label) {
    int exact = labels.indexOf(label);
    if (exact >= 0) {
      return exact;
    }
    for (int column = 0; column < labels.size(); column++) {
      if (labels.get(column).equalsIgnoreCase(label)) {
        return column;
      }
    }
    throw new IllegalArgumentException(
        "The event has no column '%s'. It has %s".formatted(label, labels));
  }

  RecordReader readerOf(Class<?> recordClass) {
    return recordReaders.computeIfAbsent(recordClass, wanted -> new RecordReader(wanted, columns));
  }
}
