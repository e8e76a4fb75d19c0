package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row of a join's left input with its partners in a table, or with their summary. A row
 * that comes again, as a removal or an end edge, gets what it got before.
 */
final class TableAnswers {
  /** Finds the partners that rows have now. */
  interface Matcher {
    void match(Batch left, TableProbe.Sink sink);
  }

  final PinnedAnswers pinned = new PinnedAnswers();

  private final Join join;
  private final List<Field> partnerFields;
  private final TemporalJoinSpec.Pinning pinning;
  private final @Nullable Summarizer summarizer;
  private final Matcher matcher;
  private final OperatorContext context;
  private final PairOutput pairs;

  TableAnswers(TemporalJoinSpec spec, Matcher matcher, OperatorContext context, Receiver output) {
    PartnerSummary summary = spec.summary();
    this.join = spec.join();
    this.partnerFields = summary == null ? join.right() : summary.fields();
    this.pinning = spec.pinning();
    this.summarizer = summary == null ? null : new Summarizer(summary, join.left(), context);
    this.matcher = matcher;
    this.context = context;
    this.pairs = new PairOutput(output);
  }

  void give(Batch batch) {
    if (pinning == TemporalJoinSpec.Pinning.NONE) {
      match(batch, (rows, partners, complete) -> pairs.give(batch, rows, partners, complete));
    } else {
      new PinnedBatch(batch).give();
    }
  }

  private void match(Batch left, TableProbe.Sink sink) {
    if (left.size() > 0) {
      matcher.match(left, summarizer == null ? sink : summarizer.before(left.rows(), sink));
    }
  }

  /**
   * A batch in which some rows are pinned, and some get the partners that they were pinned with.
   */
  private final class PinnedBatch {
    private final Batch batch;

    /** The rows that meet the table. */
    private final int[] entering;

    private final List<List<@Nullable Object>> given = new ArrayList<>();
    private int[] givenRows = {};
    private List<List<@Nullable Object>> found = new ArrayList<>();
    private int nextRow;
    private int nextEntering;

    /** An end edge whose start came before the query began has no pin, and so meets the table. */
    PinnedBatch(Batch batch) {
      this.batch = batch;
      Set<Long> opened = new HashSet<>();
      int[] rows = new int[batch.size()];
      int count = 0;
      for (int row = 0; row < batch.size(); row++) {
        if (isStartEdge(row)) {
          opened.add(batch.arrival(row));
        }
        boolean closes =
            batch.isEndEdge(row)
                && (opened.remove(batch.closedArrival(row)) || pinned.has(pinOf(row)));
        if (!batch.isRemoval(row) && !closes) {
          rows[count++] = row;
        }
      }
      this.entering = Arrays.copyOf(rows, count);
    }

    void give() {
      match(batch.select(entering, entering.length), this::take);
      releaseBefore(batch.size());
      flush();
    }

    private void take(int[] rows, Rows partners, int complete) {
      for (int pair = 0; pair < partners.size(); pair++) {
        enterBefore(rows[pair]);
        found.add(partners.box(pair, partnerFields));
      }
      enterBefore(complete);
    }

    private void enterBefore(int end) {
      for (; nextEntering < end; nextEntering++) {
        int row = entering[nextEntering];
        releaseBefore(row);
        if (pinning == TemporalJoinSpec.Pinning.REMOVALS || isStartEdge(row)) {
          pinned.pin(pinOf(row), new LookupTable.Answer(found, null));
        }
        giveNext(found);
        found = new ArrayList<>();
      }
    }

    private void releaseBefore(int end) {
      while (nextRow < end) {
        LookupTable.Answer answer = pinned.release(pinOf(nextRow));
        giveNext(answer == null ? List.of() : answer.rows());
      }
    }

    private void giveNext(List<List<@Nullable Object>> partners) {
      if (given.size() >= Batch.PREFERRED_SIZE) {
        flush();
      }
      int size = given.size() + partners.size();
      if (size > givenRows.length) {
        givenRows = Arrays.copyOf(givenRows, SlotPool.capacityFor(size));
      }
      Arrays.fill(givenRows, given.size(), size, nextRow++);
      given.addAll(partners);
    }

    private void flush() {
      pairs.give(batch, givenRows, Rows.of(partnerFields, given), nextRow);
      given.clear();
      context.checkAlive();
    }

    private boolean isStartEdge(int row) {
      return batch.end(row) == Batch.OPEN && !batch.isEndEdge(row);
    }

    private List<@Nullable Object> pinOf(int row) {
      return pinning == TemporalJoinSpec.Pinning.REMOVALS
          ? batch.rows().box(row, join.left())
          : Collections.<@Nullable Object>singletonList(
              batch.isEndEdge(row) ? batch.closedArrival(row) : batch.arrival(row));
    }
  }
}
