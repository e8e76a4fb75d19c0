package io.sluice.benchmarks.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;

/** Sluice's figure and that of its best peer, from one run. */
public record SideBySide(double sluice, double best, String peer, double ratio) {
  private static final int RUNS = 3;

  /** A peer that the best one beats by this factor in the first run is left out of the others. */
  private static final double OUT_OF_REACH = 2;

  /** Of three runs of a line of rates, the one with the median ratio. */
  public static SideBySide median(Line line, Launcher launcher)
      throws IOException, InterruptedException {
    return median(line, launcher, (sluice, peer) -> sluice / peer);
  }

  /** The same for a line of delays, in which less is better. */
  public static SideBySide medianOfDelays(Line line, Launcher launcher)
      throws IOException, InterruptedException {
    return median(line, launcher, (sluice, peer) -> peer / sluice);
  }

  private static SideBySide median(Line line, Launcher launcher, DoubleBinaryOperator ratio)
      throws IOException, InterruptedException {
    List<Cell> cells = line.cells();
    List<Cell> peers = cells.subList(1, cells.size());
    List<SideBySide> runs = new ArrayList<>();
    while (runs.size() < RUNS) {
      Measurement sluice = launcher.measure(line, cells.get(0));
      Map<Cell, SideBySide> pairs = new LinkedHashMap<>();
      for (Cell cell : peers) {
        Measurement peer = launcher.measure(line, cell);
        if (!peer.rows().equals(sluice.rows())) {
          throw new IllegalStateException(
              "On %s, Sluice has %s, but %s has %s"
                  .formatted(line.name(), sluice.rows(), cell.contender(), peer.rows()));
        }
        pairs.put(
            cell,
            new SideBySide(
                sluice.value(),
                peer.value(),
                cell.contender(),
                ratio.applyAsDouble(sluice.value(), peer.value())));
      }
      SideBySide run =
          Collections.min(pairs.values(), Comparator.comparingDouble(SideBySide::ratio));
      if (runs.isEmpty()) {
        pairs.values().removeIf(pair -> pair.ratio > OUT_OF_REACH * run.ratio);
        peers = List.copyOf(pairs.keySet());
      }
      runs.add(run);
    }
    runs.sort(Comparator.comparingDouble(SideBySide::ratio));
    return runs.get(RUNS / 2);
  }

  public String format(String name) {
    return String.format(Locale.ROOT, "%s\t%.0f\t%.0f\t%s\t%.2f", name, sluice, best, peer, ratio);
  }
}
