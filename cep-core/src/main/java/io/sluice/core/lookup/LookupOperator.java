package io.sluice.core.lookup;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a {@link LookupSpec}. While it waits for the table, what it is still given waits behind. */
final class LookupOperator extends SingleInputOperator {
  private static final LookupTable.Answer NO_ROWS = new LookupTable.Answer(List.of(), null);

  /** As a failure it gives no row, not even a padded one; no failure of a removal is reported. */
  private static final LookupTable.Answer NEVER_ENTERED = new LookupTable.Answer(List.of(), "");

  private final Join join;
  private final OperatorContext context;
  private final LookupTable table;
  private final JoinCondition.@Nullable Matcher condition;
  private final @Nullable PinnedAnswers pinned;
  private final List<@Nullable Object> padding;
  private final List<Field> partnerFields;
  private final @Nullable LookupSummaries summaries;
  private final PairOutput pairs;
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private boolean fetching;

  LookupOperator(LookupSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.join = spec.join();
    this.pairs = new PairOutput(output);
    this.context = context;
    this.table = context.lookupTable(spec.table(), join.rightKeys());
    PartnerSummary summary = spec.summary();
    this.partnerFields = spec.partnerFields();
    this.summaries = summary == null ? null : new LookupSummaries(join, summary, context);
    this.condition =
        join.condition() == null || summary != null ? null : join.condition().create(context);
    this.pinned = spec.inputRemovals() ? new PinnedAnswers() : null;
    this.padding = Collections.nCopies(join.right().size(), null);
  }

  @Override
  public void accept(Batch batch) {
    inTurn(() -> lookUp(batch));
  }

  @Override
  public void advance(long cti) {
    inTurn(() -> output.advance(cti));
  }

  @Override
  public void finish() {
    inTurn(output::finish);
  }

  @Override
  public long stateBytes() {
    return pinned == null ? 0 : pinned.bytes();
  }

  @Override
  public List<Stateful> states() {
    return pinned == null ? List.of() : List.of(pinned);
  }

  private void inTurn(Runnable step) {
    waiting.add(step);
    proceed();
  }

  private void proceed() {
    while (!fetching && !waiting.isEmpty()) {
      waiting.remove().run();
    }
  }

  private void lookUp(Batch batch) {
    KeyTable keys = new KeyTable(Keys.fields(join.left(), join.leftKeys()));
    int[] keyOfRow = new int[batch.size()];
    keys.addAll(Keys.columns(batch.rows(), join.leftKeys()), 0, batch.size(), keyOfRow);
    LookupTable.@Nullable Answer[] answers = new LookupTable.Answer[keys.size()];
    BitSet missing = new BitSet();
    for (int row = 0; row < batch.size(); row++) {
      int key = keyOfRow[row];
      if (answers[key] == null && !batch.isRemoval(row) && !missing.get(key)) {
        answers[key] = Keys.canMatch(keys.columns(), key) ? table.probe(keys.box(key)) : NO_ROWS;
        missing.set(key, answers[key] == null);
      }
    }
    if (missing.isEmpty()) {
      give(batch, keys, keyOfRow, answers);
      return;
    }
    fetching = true;
    table.fetch(
        missing.stream().mapToObj(keys::box).toList(),
        fetched -> {
          Iterator<LookupTable.Answer> answer = fetched.iterator();
          missing.stream().forEach(key -> answers[key] = answer.next());
          fetching = false;
          give(batch, keys, keyOfRow, answers);
          proceed();
        });
  }

  /** A leaving row gets the answer that it entered with. */
  private LookupTable.Answer answerFor(Batch batch, int row, LookupTable.@Nullable Answer found) {
    LookupTable.Answer current =
        summaries == null || batch.isRemoval(row)
            ? found
            : summaries.of(batch, row, requireNonNull(found));
    if (pinned == null) {
      return requireNonNull(current);
    }
    List<@Nullable Object> values = batch.rows().box(row, join.left());
    if (batch.isRemoval(row)) {
      return Objects.requireNonNullElse(pinned.release(values), NEVER_ENTERED);
    }
    pinned.pin(values, requireNonNull(current));
    return current;
  }

  private void give(
      Batch batch, KeyTable keys, int[] keyOfRow, LookupTable.@Nullable Answer[] answers) {
    Pairs candidates = new Pairs(batch.size());
    BitSet failed = new BitSet();
    int from = 0;
    for (int row = 0; row < batch.size(); row++) {
      int key = keyOfRow[row];
      LookupTable.Answer answer = answerFor(batch, row, answers[key]);
      if (answer.failure() != null) {
        failed.set(row);
        if (!batch.isRemoval(row)) {
          context.rowError(answer.failure(), keys.box(key)::toString);
        }
      }
      for (List<@Nullable Object> match : answer.rows()) {
        candidates.add(row, match);
      }
      if (candidates.size() >= Batch.PREFERRED_SIZE || row == batch.size() - 1) {
        give(batch, from, row + 1, candidates, failed);
        candidates = new Pairs(batch.size() - row);
        from = row + 1;
      }
    }
  }

  /** Gives the pairs of some rows that meet the condition, and pads those rows that have none. */
  private void give(Batch batch, int from, int to, Pairs candidates, BitSet failed) {
    int[] passed = RowArrays.range(0, candidates.size());
    int passedCount =
        condition == null || passed.length == 0
            ? passed.length
            : condition.select(candidates.values(batch), passed);
    boolean allPass = passedCount == candidates.size() && !join.type().padsLeftRows();
    Pairs result = allPass ? candidates : new Pairs(passedCount);

    for (int row = from, next = 0; !allPass && row < to; row++) {
      int first = result.size();
      for (; next < passedCount && candidates.rows[passed[next]] == row; next++) {
        result.add(row, candidates.matches.get(passed[next]));
      }
      if (result.size() == first && join.type().padsLeftRows() && !failed.get(row)) {
        result.add(row, padding);
      }
    }
    pairs.give(batch, result.rows, result.partners(), to);
    context.checkAlive();
  }

  /** Rows of a batch, each with a row of the table. */
  private final class Pairs {
    final List<List<@Nullable Object>> matches;
    int[] rows;

    Pairs(int expected) {
      matches = new ArrayList<>(expected);
      rows = new int[expected + 1];
    }

    void add(int row, List<@Nullable Object> match) {
      if (size() == rows.length) {
        rows = Arrays.copyOf(rows, 2 * size());
      }

      rows[size()] = row;
      matches.add(match);
    }

    int size() {
      return matches.size();
    }

    Rows values(Batch batch) {
      return PairOutput.pick(batch.rows(), rows, size()).beside(partners());
    }

    Rows partners() {
      return Rows.of(partnerFields, matches);
    }
  }
}
