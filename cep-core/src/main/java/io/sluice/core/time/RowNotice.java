package io.sluice.core.time;

import java.util.function.Supplier;

/** A row of a batch, and why it is rejected or late. */
public record RowNotice(int row, Supplier<String> explanation) {
  /** Makes the text, which in a flood is seldom wanted. Safe on any thread, at any later time. */
  public String reason() {
    return explanation.get();
  }
}
