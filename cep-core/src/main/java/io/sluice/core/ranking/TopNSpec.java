package io.sluice.core.ranking;

import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * The top rows of each partition with no window, as a result that changes. Each update of the input
 * that changes it gives one update at once: the removal of the rows that leave, and then those that
 * enter, as points at the input's start. Output: the input columns, and with {@code withRank} the
 * rank (BIGINT).
 *
 * @param withRank whether the rank is read; if so a row that moves is removed and enters again
 * @param inputRemovals whether the input may hold removals; if so all its rows are kept
 * @param ttl see {@link StateTtl}
 */
public record TopNSpec(
    List<Field> input, Ranking ranking, boolean withRank, boolean inputRemovals, long ttl)
    implements OperatorSpec {
  public TopNSpec {
    input = List.copyOf(input);
  }

  public List<Field> outputFields() {
    return withRank ? Ranking.withRank(input) : input;
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new TopNOperator(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return ranking
        .describe("top-n", inputs.get(0))
        .with("removals", inputRemovals)
        .with("TTL", ttl)
        .giving(outputFields());
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, ranking.partition());
  }

  @Override
  public String explain() {
    return "TopN " + ranking.explain(input) + StateTtl.explain(ttl);
  }
}
