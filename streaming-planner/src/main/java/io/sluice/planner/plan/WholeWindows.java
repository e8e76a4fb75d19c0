package io.sluice.planner.plan;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.time.EventTimeAssigner;
import io.sluice.core.time.EventTimeSpec;
import io.sluice.core.window.Grid;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pipeline that replays history from giving part of a window as the whole. It tells how far
 * back each input must go for its windows, and drops the windows that an input does not cover.
 * Inputs have their numbers in {@link Pipeline#inputs}. Single-threaded.
 */
public final class WholeWindows {
  /** For a time: there is no limit. */
  public static final long ALL = Long.MIN_VALUE;

  private final List<Node> steps = new ArrayList<>();
  private final List<Node> inputs = new ArrayList<>();

  /** Whether a window is cut from the input. */
  public boolean isWindowed(int input) {
    return inputs.get(input).topWindow() != null;
  }

  /**
   * Whether the input's windows go by the time of a derived stream, which its history does not
   * know.
   */
  public boolean isRetimed(int input) {
    for (Node node = inputs.get(input);
        node != null && node.topWindow() != null;
        node = node.consumer) {
      if (node.spec instanceof EventTimeSpec) {
        return true;
      }
    }
    return false;
  }

  /** Whether both inputs go into one window, and so must begin at one time. */
  public boolean shareWindow(int input, int other) {
    return Objects.equals(inputs.get(input).topWindow(), inputs.get(other).topWindow());
  }

  /** The time from which the input's events are needed, for all windows that end after a time. */
  public long neededFrom(int input, long asked) {
    return inputs.get(input).neededFrom(asked);
  }

  public ReplayBounds bounds(int input) {
    return inputs.get(input).bounds;
  }

  /** Called before the input has any event. */
  public void setBounds(int input, ReplayBounds bounds) {
    inputs.get(input).bounds = bounds;
  }

  /**
   * Makes the next operator of the pipeline.
   *
   * @param consumer the number of the operator that it feeds, or -1
   */
  Operator create(
      PlanNode.Step step,
      int consumer,
      Corrections corrections,
      OperatorContext context,
      Receiver output) {
    Node node = new Node(step.operator(), consumer);
    steps.add(node);
    boolean replays =
        node.spec instanceof WindowSpec
            && step.scans().stream().anyMatch(scan -> scan.stream().replayMillis() > 0);
    node.operator = corrections.create(step, context, replays ? new Filter(node, output) : output);
    return node.operator;
  }

  void addInput(int consumer) {
    inputs.add(new Node(null, consumer));
  }

  /** The start of the earliest window that has its results at a time or later. */
  static long startOf(Window window, long time) {
    if (window instanceof Window.Fixed fixed) {
      Grid grid = new Grid(fixed);
      return Math.min(time, grid.start(grid.firstEndingAfter(time)));
    }
    if (window instanceof Window.Sliding sliding) {
      return time - sliding.size();
    }
    // A session may have begun any time ago.
    return window instanceof Window.Session ? ALL : time;
  }

  /** How far apart the events of a pair can be. No replay makes a join with no bound complete. */
  private static long reachOf(IntervalJoinSpec join) {
    return LongStream.of(join.lower(), join.upper())
        .map(Math::abs)
        .filter(bound -> bound < IntervalJoinSpec.UNBOUNDED)
        .max()
        .orElse(0);
  }

  /** An operator, or with no spec an input. */
  private final class Node {
    private final @Nullable OperatorSpec spec;
    private final @Nullable Node consumer;
    private final List<Node> below = new ArrayList<>();
    private @Nullable Operator operator;
    private ReplayBounds bounds = ReplayBounds.NONE;

    /** Just after the latest result that its window has dropped for being partial. */
    private long droppedUntil = ALL;

    Node(@Nullable OperatorSpec spec, int consumer) {
      this.spec = spec;
      this.consumer = consumer < 0 ? null : steps.get(consumer);
      if (this.consumer != null) {
        this.consumer.below.add(this);
      }
    }

    @Nullable Node topWindow() {
      Node above = consumer == null ? null : consumer.topWindow();
      return above == null && spec instanceof WindowSpec ? this : above;
    }

    /** The time from which it needs the rows of its inputs. */
    long neededFrom(long asked) {
      long time = consumer == null || equals(topWindow()) ? asked : consumer.neededFrom(asked);
      if (time == ALL) {
        return ALL;
      }
      if (spec instanceof WindowSpec window) {
        return startOf(window.window(), time);
      }
      if (spec instanceof EventTimeSpec) {
        // Any event may have rows of any time.
        return ALL;
      }
      return spec instanceof IntervalJoinSpec join ? time - reachOf(join) : time;
    }

    /** The time from which no row of its inputs is missing. */
    long inputsCompleteFrom() {
      return below.stream().mapToLong(Node::completeFrom).max().orElse(bounds.completeFrom());
    }

    /** The time from which none of its own rows is missing. */
    long completeFrom() {
      long time = inputsCompleteFrom();
      if (time == ALL) {
        return ALL;
      }
      if (spec instanceof WindowSpec window && window.window() instanceof Window.Fixed fixed) {
        Grid grid = new Grid(fixed);
        return grid.end(grid.lastStartingBy(time - 1));
      }
      if (spec instanceof WindowSpec window) {
        long length =
            window.window() instanceof Window.Session session
                ? session.gap()
                : window.window() instanceof Window.Sliding sliding ? sliding.size() : 0;
        return Math.max(time + length, droppedUntil);
      }
      if (operator instanceof EventTimeAssigner derived) {
        return derived.pastEarlierEvents();
      }
      return spec instanceof IntervalJoinSpec join ? time + reachOf(join) : time;
    }

    long askedFrom() {
      long asked = below.stream().mapToLong(Node::askedFrom).max().orElse(bounds.askedFrom());
      if (operator instanceof EventTimeAssigner derived) {
        // The windows that are asked for are those that close once its input has come so far.
        return derived.inputTime() >= asked ? ALL : Long.MAX_VALUE;
      }
      return asked;
    }
  }

  /** Stands behind a window's operator. */
  private static final class Filter implements Receiver {
    private final Node node;
    private final Window window;
    private final int endColumn;
    private final Receiver output;
    private final RowSelector selector = new RowSelector();

    Filter(Node node, Receiver output) {
      WindowSpec spec = (WindowSpec) requireNonNull(node.spec);
      this.node = node;
      this.window = spec.window();
      this.endColumn = spec.outputFields().size() - 1;
      this.output = output;
    }

    @Override
    public void accept(Batch batch) {
      long complete = node.inputsCompleteFrom();
      // A missing event within the gap would have been part of the session.
      long firstStart =
          complete != ALL && window instanceof Window.Session session
              ? complete + session.gap()
              : complete;
      long asked = node.equals(node.topWindow()) ? node.askedFrom() : ALL;
      long[] starts = ((LongColumn) batch.column(endColumn - 1)).values();
      long[] ends = ((LongColumn) batch.column(endColumn)).values();
      int pastLast = window instanceof Window.Sliding ? 0 : 1;
      for (int row = 0; row < batch.size(); row++) {
        if (starts[row] < firstStart) {
          node.droppedUntil = Math.max(node.droppedUntil, ends[row] - pastLast + 1);
        }
      }
      Batch whole =
          complete == ALL && asked == ALL
              ? batch
              : selector.filter(
                  batch, row -> starts[row] >= firstStart && ends[row] - pastLast >= asked);
      if (whole.size() > 0) {
        output.accept(whole);
      }
    }

    @Override
    public void advance(long cti) {
      output.advance(cti);
    }

    @Override
    public void finish() {
      output.finish();
    }
  }
}
