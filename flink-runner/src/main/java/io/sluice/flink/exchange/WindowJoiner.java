package io.sluice.flink.exchange;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Makes the parts of each window, which several tasks give, one update again, and puts the windows
 * in order. The rows of a window are points at one time, and all have come once the CTI is there.
 */
public final class WindowJoiner implements Receiver {
  private final Receiver output;
  private final NavigableMap<Long, List<Batch>> parts = new TreeMap<>();
  private long cti = Long.MIN_VALUE;

  public WindowJoiner(Receiver output) {
    this.output = output;
  }

  @Override
  public void accept(Batch batch) {
    long[] starts = batch.starts();
    for (int from = 0, to = 0; from < batch.size(); from = to) {
      while (to < batch.size() && starts[to] == starts[from]) {
        to++;
      }
      parts
          .computeIfAbsent(starts[from], unused -> new ArrayList<>())
          .add(batch.startsOnly(from, to));
    }
  }

  @Override
  public void advance(long newCti) {
    release(parts.headMap(newCti, false));
    cti = newCti;
    output.advance(cti);
  }

  @Override
  public void finish() {
    flush();
    output.finish();
  }

  /** For a barrier, before which all senders have closed the same windows. */
  public void flush() {
    release(parts);
  }

  private void release(Map<Long, List<Batch>> windows) {
    for (List<Batch> window : windows.values()) {
      for (int part = 0; part < window.size(); part++) {
        boolean[] continuations = new boolean[window.get(part).size()];
        Arrays.fill(continuations, part == 0 ? 1 : 0, continuations.length, true);
        output.accept(window.get(part).withContinuations(continuations).withEndsMidUpdate(true));
      }
      output.advance(cti);
    }
    windows.clear();
  }
}
