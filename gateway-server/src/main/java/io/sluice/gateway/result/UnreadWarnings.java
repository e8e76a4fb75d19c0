package io.sluice.gateway.result;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A result's warnings that the reader has not acknowledged, and a count of those with no room. */
final class UnreadWarnings {
  private static final int MAX_UNREAD = 100;

  private final Deque<String> messages = new ArrayDeque<>();
  private long firstOffset;
  private long leftOut;

  UnreadWarnings(long firstOffset) {
    this.firstOffset = firstOffset;
  }

  void add(String message) {
    if (messages.size() < MAX_UNREAD) {
      messages.add(message);
    } else {
      leftOut++;
    }
  }

  boolean hasAfter(long offset) {
    return firstOffset + messages.size() > offset;
  }

  void forgetBefore(long offset) {
    while (firstOffset < offset && messages.poll() != null) {
      firstOffset++;
    }
  }

  /** The warnings from the offset on; none for an offset that a later fetch has overtaken. */
  List<String> from(long offset) {
    return offset < firstOffset || !hasAfter(offset)
        ? List.of()
        : messages.stream().skip(offset - firstOffset).toList();
  }

  long leftOut() {
    return leftOut;
  }
}
