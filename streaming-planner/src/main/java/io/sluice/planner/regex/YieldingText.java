package io.sluice.planner.regex;

import io.sluice.core.work.YieldPoint;

/** Text at each character of which its reader can be stopped. For the thread that made it. */
final class YieldingText implements CharSequence {
  private final YieldPoint point = YieldPoint.current();
  private final String text;

  YieldingText(String text) {
    this.text = text;
  }

  @Override
  public char charAt(int index) {
    point.pass();
    return text.charAt(index);
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return text.substring(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}
