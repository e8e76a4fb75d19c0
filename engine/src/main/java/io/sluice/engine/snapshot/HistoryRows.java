package io.sluice.engine.snapshot;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.RecordedGap;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.ScanReader;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * The retained events of a stream. None is late for a query that has them all at once.
 *
 * @param loss the error for a query that needs earlier events, if those have gone unasked
 */
record HistoryRows(BaseStream stream, Slice slice, Optional<String> loss) implements FixedRows {
  @Override
  public Split read(PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {
    ScanReader reader = new ScanReader(scan, stream, problems, warnings);
    SegmentSplits segments = new SegmentSplits(stream, reader);
    List<Slice.Stored> stored = slice.segments();
    List<Split> rest = new ArrayList<>(FreshSplit.of(slice.fresh(), reader));
    List<RecordedGap> gaps = slice.gaps();
    List<Split> oldest = new ArrayList<>();
    if (loss.isPresent() || !gaps.isEmpty()) {
      stored.stream().limit(1).forEach(rows -> segments.add(rows, ScanFilter.NONE, oldest));
      oldest.addAll(rest);
    }
    AbsentTimes absent = new AbsentTimes(stream, scan, oldest);
    // It comes last, so that a LIMIT which the kept events fill never reaches it.
    loss.ifPresent(error -> rest.add(new LostEvents(absent, slice.latestBefore(), error)));
    stored.stream().findFirst().ifPresent(segments::warnOfUnseenFields);
    return new CompositeSplit() {
      @Override
      public void willRead(ScanFilter filter) {
        for (RecordedGap gap : gaps) {
          if (filter.mayPass(column -> absent.statistics(column, gap.earliest(), gap.latest()))) {
            warnings.accept(gap.toProblem(stream.name()).toWarning());
          }
        }
      }

      @Override
      protected List<Split> partsPassing(ScanFilter filter) {
        List<Split> parts = new ArrayList<>();
        stored.forEach(rows -> segments.add(rows, filter, parts));
        rest.stream().filter(part -> filter.mayPass(part::statistics)).forEach(parts::add);
        return parts;
      }

      @Override
      public OptionalLong rows() {
        return scan.columns().isEmpty() && loss.isEmpty()
            ? OptionalLong.of(slice.size())
            : super.rows();
      }
    };
  }
}
