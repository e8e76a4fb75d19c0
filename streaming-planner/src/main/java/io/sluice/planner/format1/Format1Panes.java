package io.sluice.planner.format1;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowAggregateSpec;
import java.util.function.UnaryOperator;

/** Converts windows whose panes all leave together, which named their last window only once. */
final class Format1Panes {
  private Format1Panes() {}

  static UnaryOperator<byte[]> of(WindowAggregateSpec spec) {
    boolean slides = spec.window() instanceof Window.Hop hop && hop.slide() < hop.size();
    return spec.window() instanceof Window.Fixed && !spec.lifetimes() && !slides
        ? shard -> convert(new Format1Copier(spec.calls(), spec.input(), shard))
        : UnaryOperator.identity();
  }

  private static byte[] convert(Format1Copier copier) {
    StateReader in = copier.in;
    StateWriter out = new StateWriter();
    copier.copyWaiting(out);
    out.writeLong(in.readLong());
    long lastWindow = in.readLong();
    for (int groups = in.readInt(); groups > 0; groups--) {
      out.writeBoolean(true);
      out.writeLong(lastWindow);
      out.writeValue(in.readValue());
      copier.copyAggregates(out);
    }
    out.writeBoolean(false);
    for (int filling = copier.copyCount(out); filling > 0; filling--) {
      out.writeLong(in.readLong());
      for (int groups = copier.copyCount(out); groups > 0; groups--) {
        out.writeValue(in.readValue());
        copier.copyAggregates(out);
      }
    }
    return out.toBytes();
  }
}
