package io.sluice.flink.cases;

import io.sluice.connectors.spi.Message;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** What was inserted into one stream and how it was advanced, for any number of readers. */
public final class Tape {
  private static final Map<String, Tape> BY_NAME = new ConcurrentHashMap<>();

  /** One statement. */
  sealed interface Entry {}

  record Insert(List<Message> messages) implements Entry {}

  record Advance(long cti) implements Entry {}

  record End() implements Entry {}

  private final List<Entry> entries = new ArrayList<>();

  /** For each reader, the number of entries that have passed through all operators of its job. */
  private final List<Integer> processed = new ArrayList<>();

  private CompletableFuture<Void> growth = new CompletableFuture<>();

  private Tape() {}

  public static Tape named(String name) {
    return BY_NAME.computeIfAbsent(name, unused -> new Tape());
  }

  public void insert(List<String> documents) {
    add(
        new Insert(
            documents.stream()
                .map(json -> new Message(json.getBytes(StandardCharsets.UTF_8), List.of()))
                .toList()));
  }

  public void advance(long cti) {
    add(new Advance(cti));
  }

  public void end() {
    add(new End());
  }

  /** Gives the number of a new reader, which begins at the end. */
  synchronized int addReader() {
    processed.add(entries.size());
    return processed.size() - 1;
  }

  synchronized void confirm(int reader, int position) {
    processed.set(reader, position);
  }

  synchronized boolean isProcessed() {
    return processed.stream().allMatch(position -> position >= entries.size());
  }

  synchronized int length() {
    return entries.size();
  }

  synchronized Optional<Entry> at(int position) {
    return position < entries.size() ? Optional.of(entries.get(position)) : Optional.empty();
  }

  synchronized CompletableFuture<Void> reaches(int position) {
    return position < entries.size() ? CompletableFuture.completedFuture(null) : growth;
  }

  private synchronized void add(Entry entry) {
    entries.add(entry);
    growth.complete(null);
    growth = new CompletableFuture<>();
  }
}
