package io.sluice.planner.format1;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.union.UnionSpec;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/** Converts a long UNION ALL, which was a chain of unions of two, with the last arm on top. */
final class Format1Unions {
  private Format1Unions() {}

  /** Takes the shards of the topmost union, and asks for those of each one below it. */
  static List<byte[]> merge(UnionSpec union, List<byte[]> top, Supplier<List<byte[]>> below) {
    if (union.inputs() == 2) {
      return top;
    }
    // Every shard of a union is the same.
    Deque<StateReader> chain = new ArrayDeque<>(List.of(new StateReader(top.get(0))));
    while (chain.size() < union.inputs() - 1) {
      chain.push(new StateReader(below.get().get(0)));
    }
    StateWriter out = new StateWriter();
    copyPort(chain.element().copy(), out);
    for (StateReader link : chain) {
      copyPort(link, new StateWriter());
      copyPort(link, out);
    }
    // Operators above know open edges by the numbers that the chain gave them.
    out.writeBoolean(true);
    return Collections.nCopies(top.size(), out.toBytes());
  }

  private static void copyPort(StateReader in, StateWriter out) {
    out.writeLong(in.readLong());
    out.writeBoolean(in.readBoolean());
  }
}
