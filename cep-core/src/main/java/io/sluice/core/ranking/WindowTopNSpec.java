package io.sluice.core.ranking;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.List;

/**
 * The top rows of each closed window. Input: the results of a window, aggregated or not, through
 * any filters and projections; the ranking's partition holds the window's bounds. Output: the input
 * columns and the rank (BIGINT), with the input's start. Each partition is one update, in order of
 * rank, given when the CTI has passed that start.
 *
 * @param eachUpdate whether each update is ranked at once and by itself, for windows that may have
 *     equal bounds
 */
public record WindowTopNSpec(List<Field> input, Ranking ranking, boolean eachUpdate)
    implements OperatorSpec {
  public WindowTopNSpec {
    input = List.copyOf(input);
  }

  public WindowTopNSpec(List<Field> input, Ranking ranking) {
    this(input, ranking, false);
  }

  public List<Field> outputFields() {
    return Ranking.withRank(input);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new WindowTopN(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return ranking.describe("window-top-n", inputs.get(0)).giving(outputFields());
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, ranking.partition());
  }

  @Override
  public String explain() {
    return "WindowTopN " + ranking.explain(input);
  }

  /** All the rows of a start are released together, so nothing is left over to be saved. */
  private static final class WindowTopN extends TimedOperator {
    /** Rows below the top are dropped in bulk, once they outnumber it by this many. */
    private static final int SLACK = 64;

    private final WindowTopNSpec spec;
    private final List<RankedRows> partitions = new ArrayList<>();
    private RankEntries entries;
    private KeyTable keys;
    private long current;

    WindowTopN(WindowTopNSpec spec, OperatorContext context, Receiver output) {
      super(
          spec.eachUpdate ? Release.AT_ONCE : Release.PASSED,
          spec.input,
          spec.ranking.partition(),
          spec.outputFields(),
          context,
          output);
      this.spec = spec;
      entries = new RankEntries(spec.input, spec.ranking, false);
      keys = new KeyTable(Keys.fields(spec.input, spec.ranking.partition()));
    }

    @Override
    protected void process(Batch batch, Column[] input, int from, int to) {
      Column[] key = Keys.columns(batch.rows(), spec.ranking.partition());
      for (int row = from; row < to; row++) {
        if (batch.starts()[row] != current || (spec.eachUpdate && !batch.continuesUpdate(row))) {
          catchUp(batch.starts()[row]);
          current = batch.starts()[row];
        }
        int partition = keys.add(key, row);
        if (partition == partitions.size()) {
          partitions.add(new RankedRows(entries));
        }
        RankedRows ranked = partitions.get(partition);
        ranked.add(input, row);
        if (ranked.size() > 2L * ranked.topSize() + SLACK) {
          ranked.rank();
        }
      }
    }

    @Override
    protected void catchUp(long time) {
      if (partitions.isEmpty()) {
        return;
      }
      for (RankedRows ranked : partitions) {
        buffer.beginUpdate();
        ranked.rank();
        ranked.giveEntries(
            (entry, rank, removal) -> {
              int row = entries.copy(entry, buffer);
              buffer.column(spec.input.size()).setLong(row, rank);
              buffer.commit(current);
            });
      }
      partitions.clear();
      entries = new RankEntries(spec.input, spec.ranking, false);
      keys = new KeyTable(Keys.fields(spec.input, spec.ranking.partition()));
    }
  }
}
