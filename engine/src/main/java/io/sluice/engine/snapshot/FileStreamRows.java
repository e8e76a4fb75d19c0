package io.sluice.engine.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.scan.Split;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.FileReading;
import io.sluice.engine.ingest.Ingest;
import io.sluice.planner.plan.PlanNode;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events of a file, which is read anew for each pass, as far as the first whole pass came. */
final class FileStreamRows implements FixedRows {
  private final BaseStream stream;
  private final Ingest ingest;
  private final Set<FileReading> open = ConcurrentHashMap.newKeySet();
  private final Map<PlanNode.Scan, Long> lengths = new ConcurrentHashMap<>();

  FileStreamRows(BaseStream stream, Ingest ingest) {
    this.stream = stream;
    this.ingest = ingest;
  }

  @Override
  public Split read(PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {
    return Split.of(() -> pass(scan, problems, warnings));
  }

  private Iterator<Batch> pass(
      PlanNode.Scan scan, Consumer<Problem> problems, Consumer<String> warnings) {
    FileReading reading = new FileReading(stream, scan, ingest, problems, warnings);
    open.add(reading);
    long length = lengths.getOrDefault(scan, Long.MAX_VALUE);
    return new AbstractIterator<>() {
      private long given;

      @Override
      protected @Nullable Batch computeNext() {
        if (given == length || !reading.hasNext()) {
          lengths.putIfAbsent(scan, given);
          open.remove(reading);
          reading.close();
          return endOfData();
        }
        Batch batch = requireNonNull(reading.next());
        int count = (int) Math.min(batch.size(), length - given);
        given += count;
        return count == batch.size() ? batch : batch.select(RowArrays.range(0, count), count);
      }
    };
  }

  @Override
  public void close() {
    open.forEach(FileReading::close);
  }
}
