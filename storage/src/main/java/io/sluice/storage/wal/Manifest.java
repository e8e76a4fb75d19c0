package io.sluice.storage.wal;

import io.sluice.storage.LogSegment;
import io.sluice.storage.segment.Segment;
import java.util.List;
import java.util.Optional;

/** Says which logs there are, which segments each has, and where the write-ahead log begins. */
public interface Manifest {
  /** The state is that after the records in its segments; nothing if it is damaged. */
  record Row(String name, long id, Optional<LogState> state) {}

  List<Row> logs();

  /** Each with a reference for the caller. */
  List<Segment> segments(long log);

  /** Lists a log, unless it is listed. */
  void create(String name, LogState state);

  /** One atomic change. */
  void change(
      LogState state, List<? extends LogSegment<?>> removed, List<? extends LogSegment<?>> added);

  void delete(long log);

  long firstWalFile();

  void setFirstWalFile(long number);
}
