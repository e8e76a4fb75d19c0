package io.sluice.core.harness;

import io.sluice.core.batch.Batch;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Operators that feed the ports of one more, as a single operator. With {@code broadcast}, the one
 * input goes to all of them; otherwise each has a port.
 */
public record Tree(List<OperatorSpec> leaves, OperatorSpec root, boolean broadcast)
    implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver output) {
    List<Operator> all = new ArrayList<>();
    Operator last = root.create(context, output);
    leaves.forEach(leaf -> all.add(leaf.create(context, last.input(all.size()))));
    List<Receiver> inputs = all.stream().map(leaf -> leaf.input(0)).toList();
    all.add(last);
    return new Operator() {
      @Override
      public Receiver input(int port) {
        return broadcast ? new Broadcast(inputs) : inputs.get(port);
      }

      @Override
      public long deadline() {
        return all.stream().mapToLong(Operator::deadline).min().orElseThrow();
      }

      @Override
      public long stateBytes() {
        return all.stream().mapToLong(Operator::stateBytes).sum();
      }

      @Override
      public List<Stateful> states() {
        return Stream.concat(Stream.of(last), all.stream().limit(leaves.size()))
            .flatMap(operator -> operator.states().stream())
            .toList();
      }
    };
  }

  @Override
  public boolean usesTime() {
    return true;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    return root.describe(leaves.stream().map(leaf -> leaf.describe(inputs.subList(0, 1))).toList());
  }

  @Override
  public String explain() {
    return root.explain() + " of " + leaves.stream().map(OperatorSpec::explain).toList();
  }

  private record Broadcast(List<Receiver> targets) implements Receiver {
    @Override
    public void accept(Batch batch) {
      targets.forEach(target -> target.accept(batch));
    }

    @Override
    public void advance(long cti) {
      targets.forEach(target -> target.advance(cti));
    }

    @Override
    public void finish() {
      targets.forEach(Receiver::finish);
    }
  }
}
