package io.sluice.planner.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.Receiver;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.time.EventModel;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import io.sluice.planner.scan.SerialStream;
import io.sluice.planner.spill.HeldState;
import io.sluice.planner.spill.SpillContext;
import io.sluice.planner.spill.TemporaryFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One run of a plain SELECT's plan. Only the query's own thread may call it. */
public final class FiniteRun implements SpillContext {
  private static final int FEWEST_SHARES = 16;
  private static final int SHARES_PER_HOLDER = 4;

  private final FiniteHost host;
  private final long started;
  private final Set<PlanNode> timed = Sets.newIdentityHashSet();
  private final List<HeldState> inUse = new ArrayList<>();
  private final IdentityHashMap<FiniteOperator, HeldState> kept = new IdentityHashMap<>();
  private final Map<Integer, List<Batch>> bound = new HashMap<>();
  private final Map<PlanNode.Scan, Long> clocks = new HashMap<>();
  private final IdentityHashMap<FiniteOperator, Long> ownClocks = new IdentityHashMap<>();

  /** The times of the root's rows may be anything. */
  public FiniteRun(FiniteHost host, PlanNode root) {
    this.host = host;
    this.started = host.currentTime();
    findTimed(root, false);
  }

  @Override
  public FiniteHost context() {
    return host;
  }

  /** Gives all the rows of a node, as {@link RowStream#read} does. */
  public void read(PlanNode node, Consumer<Batch> output) {
    open(node, ScanFilter.NONE, rows -> rows.read(output));
  }

  /** As {@link #read(PlanNode, Consumer)}, while a binding stands for the given rows. */
  public void read(PlanNode node, int binding, List<Batch> rows, Consumer<Batch> output) {
    bound.put(binding, rows);
    try {
      read(node, output);
    } finally {
      bound.remove(binding);
    }
  }

  /** As {@link FiniteOperator#open}, for any node. */
  public void open(PlanNode node, ScanFilter wanted, Consumer<RowStream> reader) {
    host.checkAlive();
    if (node instanceof PlanNode.Finite finite) {
      finite.operator().open(finite.inputs(), this, wanted, reader);
    } else if (node instanceof PlanNode.Step step && step.operator() instanceof CalcSpec calc) {
      open(
          step.inputs().get(0),
          calc.scanFilter(host),
          rows -> reader.accept(rows.through(new CalcStep(calc, isTimed(step)))));
    } else if (node instanceof PlanNode.Step step) {
      reader.accept(new SerialStream(host, output -> feed(step, output)));
    } else if (node instanceof PlanNode.Scan scan) {
      Split split = host.split(scan);
      split.willRead(wanted);
      reader.accept(new ScanStream(host, split, wanted, isTimed(scan), List.of()));
    } else {
      reader.accept(
          new SerialStream(host, output -> output.accept(((PlanNode.Values) node).batch())));
    }
  }

  /** Whether anything needs the times of a node's rows. If not, they may be anything. */
  public boolean isTimed(PlanNode node) {
    return timed.contains(node);
  }

  public List<Batch> boundRows(int binding) {
    return requireNonNull(bound.get(binding));
  }

  /** Says what time the rows of an operator have reached, which is not that of its input. */
  public void setClock(FiniteOperator operator, long time) {
    ownClocks.put(operator, time);
  }

  @Override
  public void hold(HeldState state) {
    inUse.add(state);
  }

  @Override
  public void release(HeldState state) {
    inUse.remove(state);
  }

  /** Counts something as state for as long as the work takes. */
  public void holding(HeldState state, Runnable work) {
    hold(state);
    try {
      work.run();
    } finally {
      release(state);
    }
  }

  /** What an operator keeps from one call to the next, made at the first. */
  @SuppressWarnings("unchecked") // An operator always keeps the same kind of thing.
  public <T extends HeldState> T kept(FiniteOperator owner, Supplier<T> maker) {
    return (T) kept.computeIfAbsent(owner, unused -> maker.get());
  }

  /**
   * A share is half of what the rest of the query leaves. The other half is for arrays that grow,
   * and for the operators after it.
   */
  @Override
  public boolean mustSpill(HeldState state) {
    long own = state.bytes();
    return own > smallestShare() && own > (host.memoryAllowance() - (stateBytes() - own)) / 2;
  }

  /** Together these are a small part of the query's memory, also where it has hundreds. */
  @Override
  public long smallestShare() {
    return host.memoryAllowance() / Math.max(FEWEST_SHARES, SHARES_PER_HOLDER * inUse.size());
  }

  public long stateBytes() {
    return bytes(true);
  }

  /** The state that cannot go to disk. */
  public long residentBytes() {
    return bytes(false);
  }

  @Override
  public TemporaryFile newTemporaryFile() {
    return host.newTemporaryFile();
  }

  private long bytes(boolean spillingToo) {
    long bytes = 0;
    for (HeldState state : inUse) {
      bytes += spillingToo || !state.spills() ? state.bytes() : 0;
    }
    for (HeldState state : kept.values()) {
      bytes += state.bytes();
    }
    return bytes;
  }

  private void findTimed(PlanNode node, boolean wanted) {
    if (wanted) {
      timed.add(node);
    }
    boolean below = wanted || usesTime(node);
    node.inputs().forEach(input -> findTimed(input, below));
  }

  private static boolean usesTime(PlanNode node) {
    if (node instanceof PlanNode.Step step) {
      return !(step.operator() instanceof CalcSpec calc) || CalcStep.usesTime(calc);
    }
    return node instanceof PlanNode.Finite finite && finite.operator().usesTime();
  }

  private void feed(PlanNode.Step step, Consumer<Batch> output) {
    Operator operator = step.operator().create(host, Receiver.untimed(output, () -> {}));
    Receiver input = operator.input(0);
    HeldState state = operator::stateBytes;
    holding(
        state,
        () -> {
          if (!step.operator().usesTime()) {
            read(step.inputs().get(0), input::accept);
            input.finish();
            return;
          }
          try (TimedInput events = new TimedInput(this, step.operator(), input, state)) {
            read(step.inputs().get(0), events::add);
            events.finish(clockOf(step).orElse(Long.MIN_VALUE));
          }
        });
  }

  private OptionalLong clockOf(PlanNode node) {
    if (node instanceof PlanNode.Scan scan) {
      return OptionalLong.of(clocks.computeIfAbsent(scan, this::clock));
    }
    Long own = node instanceof PlanNode.Finite finite ? ownClocks.get(finite.operator()) : null;
    return own != null
        ? OptionalLong.of(own)
        : node.inputs().stream().flatMapToLong(input -> clockOf(input).stream()).max();
  }

  /** The time that a stream has reached, also by rows that a filter has skipped. */
  private long clock(PlanNode.Scan scan) {
    StreamTime time = scan.stream().time();
    long latest = latestTime(host.split(scan));
    boolean past = latest > Long.MIN_VALUE && time != null && time.eventModel() == EventModel.EDGE;
    return Math.max(
        past ? latest + 1 : latest,
        time != null && time.field() == null ? started : Long.MIN_VALUE);
  }

  private long latestTime(Split split) {
    if (split.statistics(Split.ROWTIME).map(ColumnStatistics::max).orElse(null)
        instanceof Long max) {
      return max;
    }
    Optional<List<Split>> parts = split.parts(ScanFilter.NONE);
    if (parts.isPresent()) {
      return parts.get().stream().mapToLong(this::latestTime).max().orElse(Long.MIN_VALUE);
    }
    long latest = Long.MIN_VALUE;
    for (Iterator<Batch> batches = split.read(ScanFilter.NONE, true); batches.hasNext(); ) {
      host.checkAlive();
      Batch batch = batches.next();
      for (int row = 0; row < batch.size(); row++) {
        latest = Math.max(latest, batch.starts()[row]);
      }
    }
    return latest;
  }
}
