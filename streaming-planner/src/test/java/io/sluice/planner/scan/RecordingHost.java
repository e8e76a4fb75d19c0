package io.sluice.planner.scan;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.planner.finite.StreamOperator;
import io.sluice.planner.plan.FiniteHost;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.spill.TemporaryFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs one operator with 8 MiB and three helpers, keeps its files in memory, and counts what it
 * asks for.
 */
public final class RecordingHost implements FiniteHost {
  final List<String> seen = Collections.synchronizedList(new ArrayList<>());
  final AtomicInteger helpersCalled = new AtomicInteger();
  final AtomicLong bytesAhead = new AtomicLong();
  private final List<Integer> written = new ArrayList<>();
  private int blocksRead;

  public void run(FiniteOperator operator, RowStream input, Consumer<Batch> output) {
    PlanNode root =
        new PlanNode.Finite(operator, List.of(new PlanNode.Finite(new Lending(input), List.of())));
    new FiniteRun(this, root).read(root, output);
  }

  /** The size of each block that was spilled. */
  public List<Integer> written() {
    return written;
  }

  public int blocksRead() {
    return blocksRead;
  }

  @Override
  public Split split(PlanNode.Scan scan) {
    throw new UnsupportedOperationException();
  }

  @Override
  public TemporaryFile newTemporaryFile() {
    return new HeapFile();
  }

  @Override
  public int helpers() {
    return 3;
  }

  @Override
  public boolean tryHelp(Runnable work) {
    helpersCalled.incrementAndGet();
    new Thread(work).start();
    return true;
  }

  @Override
  public boolean isContended() {
    return false;
  }

  @Override
  public <T> T waitFor(Supplier<T> work) {
    return work.get();
  }

  @Override
  public void countRows(long rows) {}

  @Override
  public void countReadAhead(long bytes) {
    bytesAhead.addAndGet(bytes);
  }

  @Override
  public long memoryAllowance() {
    return 8 << 20;
  }

  @Override
  public void rowError(String reason, Supplier<String> row) {
    seen.add(reason);
  }

  @Override
  public void checkAlive() {}

  @Override
  public long maxWindowsPerEvent() {
    return 1;
  }

  private record Lending(RowStream rows) implements StreamOperator {
    @Override
    public void open(
        List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader) {
      reader.accept(rows);
    }

    @Override
    public String explain() {
      return "Rows of a test";
    }
  }

  private final class HeapFile implements TemporaryFile {
    private final Map<Long, byte[]> blocks = new HashMap<>();
    private long size;

    @Override
    public void append(byte[] bytes) {
      blocks.put(size, bytes);
      size += bytes.length;
      written.add(bytes.length);
    }

    @Override
    public byte[] read(long position, int length) {
      blocksRead++;
      return requireNonNull(blocks.get(position));
    }

    @Override
    public void close() {
      blocks.clear();
    }
  }
}
