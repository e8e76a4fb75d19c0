package io.sluice.planner.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.lookup.TemporalJoinSpec;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.EventTimeAssigner;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.KeyTest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operators of a plan, wired together. Single-threaded, as they are. */
public final class Pipeline {
  /**
   * Where one scan's events go.
   *
   * @param usesTime whether an operator after it uses time or order, so that late events must be
   *     marked
   * @param keyTests each tells of events that need not be given to the receiver
   */
  public record Input(
      PlanNode.Scan scan, Receiver receiver, boolean usesTime, List<KeyTest> keyTests) {}

  /** A derived stream with a time of its own, and the range of {@link #inputs} that it reads. */
  public record Derived(EventTimeAssigner assigner, int fromInput, int toInput) {
    public boolean reads(int input) {
      return input >= fromInput && input < toInput;
    }
  }

  private final PlanNode root;
  private final Corrections corrections;
  private final OperatorContext context;
  private final List<Operator> operators = new ArrayList<>();
  private final List<OperatorSpec> specs = new ArrayList<>();
  private final List<Input> inputs = new ArrayList<>();
  private final List<Receiver> ports = new ArrayList<>();

  /** For each operator, the place in {@link #operators} of the one that it feeds, or -1. */
  private final List<Integer> consumers = new ArrayList<>();

  private final List<SharedClock> clocks = new ArrayList<>();
  private final List<Derived> derived = new ArrayList<>();

  /** For each input, the place of the operator that it feeds, or -1. */
  private final List<Integer> scanReaders = new ArrayList<>();

  private final List<Runnable> constants = new ArrayList<>();

  /** The operators and the constants of which the tables of temporal joins are made. */
  private final BitSet tableOperators = new BitSet();

  private final BitSet tableConstants = new BitSet();
  private boolean tablesStarted;

  private final WholeWindows wholeWindows = new WholeWindows();
  private @Nullable StateLayout layout;

  /** How many of the first operators go on from another pipeline, and so are not started. */
  private int takenOver;

  public Pipeline(PlanNode root, OperatorContext context, Receiver output) {
    this(root, Corrections.NONE, context, output);
  }

  /** The host must open the tables of each state that is a {@link WindowTable.User}. */
  public Pipeline(
      PlanNode root, Corrections corrections, OperatorContext context, Receiver output) {
    this.corrections = corrections;
    this.root = root;
    this.context = context;
    wire(root, output, -1, false, null, List.of());
  }

  public List<Input> inputs() {
    return List.copyOf(inputs);
  }

  /** Each comes before those that read it. */
  public List<Derived> derived() {
    return List.copyOf(derived);
  }

  public WholeWindows wholeWindows() {
    return wholeWindows;
  }

  /** Of a {@link Stage}: where the rows of each of its exchanges go. */
  public List<Receiver> ports() {
    return List.copyOf(ports);
  }

  /**
   * Starts what the tables of its temporal joins are made of. A host calls it so as to give those
   * their first rows before {@link #start} gives any row that meets them.
   */
  public void startTables() {
    if (!tablesStarted) {
      tablesStarted = true;
      start(true);
    }
  }

  /** Gives the rows that need no stream. */
  public void start() {
    startTables();
    start(false);
  }

  private void start(boolean ofTables) {
    // Each before those that feed it.
    IntStream.range(takenOver, operators.size())
        .filter(index -> tableOperators.get(index) == ofTables)
        .forEach(index -> operators.get(index).start());
    IntStream.range(0, constants.size())
        .filter(index -> tableConstants.get(index) == ofTables)
        .forEach(index -> constants.get(index).run());
  }

  /**
   * Takes over, from a pipeline of the same plan whose input has ended, the state of the last so
   * many operators, which are in one line. The host hands over the copies of tables.
   *
   * @return the ids of those states
   */
  public Set<String> takeOver(Pipeline ended, int count) {
    takenOver = count;
    tablesStarted = true;
    int stateCount =
        operators.subList(0, count).stream().mapToInt(each -> each.states().size()).sum();
    List<Stateful> from = List.copyOf(ended.states().values());
    List<Stateful> to = List.copyOf(states().values());
    List<StateDescriptor> taken = layout().states().subList(0, stateCount);
    for (int index = 0; index < stateCount; index++) {
      for (int shard = 0; shard < Operator.SHARDS; shard++) {
        to.get(index).restore(shard, taken.get(index).version(), from.get(index).snapshot(shard));
      }
    }
    return taken.stream().map(StateDescriptor::id).collect(Collectors.toSet());
  }

  /** The lowest CTI of the inputs that any operator waits for. */
  public long deadline() {
    return deadline(Operator.NO_DEADLINE);
  }

  /** As {@link #deadline()}, when a reader of the output waits for a CTI too. */
  public long deadline(long outputCti) {
    long[] wanted = wantedCtis(outputCti, index -> operators.get(index).deadline());
    long lowest = operators.isEmpty() ? outputCti : Operator.NO_DEADLINE;
    for (int reader : scanReaders) {
      lowest = reader < 0 ? lowest : Math.min(lowest, wanted[reader]);
    }
    return lowest;
  }

  /** As {@link #deadline(long)}, for one input that feeds an operator. */
  public long deadlineOf(int input, long outputCti) {
    return wantedCtis(outputCti, index -> operators.get(index).deadline())[scanReaders.get(input)];
  }

  /** A CTI by which the next of these operators has had its closing deadline, if any has one. */
  public OptionalLong nextDeadline(Predicate<OperatorSpec> kinds) {
    IntToLongFunction closing =
        index ->
            kinds.test(specs.get(index))
                ? operators.get(index).closingDeadline()
                : Operator.NO_DEADLINE;
    return Arrays.stream(wantedCtis(Operator.NO_DEADLINE, closing))
        .filter(cti -> cti != Operator.NO_DEADLINE)
        .max();
  }

  /** For each operator, the CTI of its inputs that it or one after it waits for. */
  private long[] wantedCtis(long outputCti, IntToLongFunction deadlines) {
    // An operator comes after the one that it feeds, and may pass the CTI on with a delay.
    long[] wanted = new long[operators.size()];
    for (int index = 0; index < wanted.length; index++) {
      Operator operator = operators.get(index);
      long downstream = consumers.get(index) < 0 ? outputCti : wanted[consumers.get(index)];
      wanted[index] =
          Math.min(
              deadlines.applyAsLong(index),
              downstream == Operator.NO_DEADLINE ? downstream : operator.inputCtiFor(downstream));
    }
    return wanted;
  }

  /** The earliest time of the wall clock that any operator waits for. */
  public long wallDeadline() {
    long earliest = Operator.NO_DEADLINE;
    for (Operator operator : operators) {
      earliest = Math.min(earliest, operator.wallDeadline());
    }
    return earliest;
  }

  /** Tells the operators what time it is, each before the one that it feeds. */
  public void onWallClock(long now) {
    Lists.reverse(operators).forEach(operator -> operator.onWallClock(now));
  }

  public long stateBytes() {
    long bytes = 0;
    for (Operator operator : operators) {
      bytes += operator.stateBytes();
    }
    return bytes;
  }

  /** Lets go of its operators. Only {@link #layout} may be called from then on. */
  public void release() {
    Stream.of(operators, derived, scanReaders, inputs, ports, clocks, constants)
        .forEach(List::clear);
  }

  /** What its state is, which must be stored beside what it writes. */
  public StateLayout layout() {
    if (layout == null) {
      layout = StateLayout.of(root);
    }
    return layout;
  }

  /** Writes all state. Called between batches. */
  public void write(StateWriter out) {
    for (Stateful state : states().values()) {
      for (int shard = 0; shard < Operator.SHARDS; shard++) {
        out.writeBytes(state.snapshot(shard));
      }
    }
  }

  /** Takes over what a pipeline wrote, and is then not started. Throws if that does not fit. */
  public void read(StateLayout saved, StateReader in) {
    read(saved, 0, Operator.SHARDS, in);
  }

  /** The state of one shard, for a pipeline that runs as several copies. */
  public byte[] snapshot(int shard) {
    StateWriter out = new StateWriter();
    layout().writeVersions(out);
    states().values().forEach(state -> out.writeBytes(state.snapshot(shard)));
    return out.toBytes();
  }

  /**
   * Takes over a shard from a pipeline whose layout had the same {@link StateLayout#digest}. All
   * that one pipeline takes must have been saved at the same CTIs.
   */
  public void restore(int shard, byte[] snapshot) {
    StateReader in = new StateReader(snapshot);
    read(layout().readVersions(in), shard, shard + 1, in);
  }

  private void read(StateLayout saved, int fromShard, int toShard, StateReader in) {
    Optional<String> misfit = layout().misfit(saved);
    if (misfit.isPresent()) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, "The saved state does not fit the query: " + misfit.get());
    }
    Map<String, Stateful> states = states();
    for (StateDescriptor descriptor : saved.states()) {
      Stateful state = requireNonNull(states.get(descriptor.id()));
      for (int shard = fromShard; shard < toShard; shard++) {
        state.restore(shard, descriptor.version(), in.readBytes());
      }
    }
  }

  /** By id, in the order of the layout. */
  public Map<String, Stateful> states() {
    List<Stateful> all =
        Stream.concat(
                operators.stream().flatMap(operator -> operator.states().stream()), clocks.stream())
            .toList();
    List<StateDescriptor> declared = layout().states();
    if (all.size() != declared.size()) {
      throw new IllegalStateException(
          "The operators have %d states, and their specs declare %d"
              .formatted(all.size(), declared.size()));
    }
    Map<String, Stateful> byId = new LinkedHashMap<>();
    all.forEach(state -> byId.put(declared.get(byId.size()).id(), state));
    return byId;
  }

  private void wire(
      PlanNode node,
      Receiver output,
      int consumer,
      boolean usesTime,
      @Nullable SharedClock clock,
      List<KeyTest> keyTests) {
    if (node instanceof PlanNode.Step step) {
      Operator operator = wholeWindows.create(step, consumer, corrections, context, output);
      int index = operators.size();
      operators.add(operator);
      specs.add(step.operator());
      consumers.add(consumer);

      int firstInput = inputs.size();
      SharedClock below = clock;
      if (below == null && SharedClock.isNeededBy(step)) {
        below = new SharedClock();
        clocks.add(below);
      }
      for (int port = 0; port < step.drivingInputs().size(); port++) {
        wire(
            step.inputs().get(port),
            operator.input(port),
            index,
            usesTime || step.operator().usesTime(),
            below,
            // A shared clock sees the events before the filter does.
            below == null && step.operator() instanceof CalcSpec filter
                ? filter.keyTests()
                : List.of());
      }
      if (step.operator() instanceof TemporalJoinSpec) {
        wireTable(step, operator, index);
      }
      if (operator instanceof EventTimeAssigner assigner) {
        derived.add(new Derived(assigner, firstInput, inputs.size()));
      }
    } else if (node instanceof PlanNode.Scan scan) {
      inputs.add(new Input(scan, clock == null ? output : clock.join(output), usesTime, keyTests));
      wholeWindows.addInput(consumer);
      scanReaders.add(consumer);
    } else if (node instanceof PlanNode.Exchange) {
      ports.add(clock == null ? output : clock.join(output));
    } else if (node instanceof PlanNode.Values values) {
      constants.add(() -> give(values, output));
    }
  }

  /** The table has no time, whatever follows the join. */
  private void wireTable(PlanNode.Step join, Operator operator, int index) {
    int firstOperator = operators.size();
    int firstConstant = constants.size();
    int port = TemporalJoinSpec.TABLE_PORT;
    wire(join.inputs().get(port), operator.input(port), index, false, null, List.of());
    tableOperators.set(firstOperator, operators.size());
    tableConstants.set(firstConstant, constants.size());
  }

  private static void give(PlanNode.Values values, Receiver output) {
    if (!values.rows().isEmpty()) {
      output.accept(values.batch());
    }
    output.finish();
  }
}
