package io.sluice.planner.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.CompositeSplit;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.finite.Grouping;
import io.sluice.planner.finite.LimitRows;
import io.sluice.planner.finite.SortRows;
import io.sluice.planner.plan.FiniteOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Which splits a scan reads, on which threads, and in what order the query sees of them. */
class ScanStreamTest {
  private static final int PAGE = 4096;
  private static final int PAGES = 200;
  private static final List<Field> FIELDS = List.of(new Field("v", DataType.BIGINT));
  private static final String LOST = "lost";

  private final RecordingHost host = new RecordingHost();
  private final AtomicInteger pagesRead = new AtomicInteger();

  @Test
  void rowsErrorsAndAFailureComeInOrder() {
    RowStep reporting =
        (context, output) ->
            batch -> {
              context.rowError("before " + first(batch), () -> "");
              output.accept(batch);
            };
    List<String> expected = new ArrayList<>();
    for (long page = 0; page < PAGES; page++) {
      expected.addAll(List.of("before " + page * PAGE, "rows " + page * PAGE));
    }

    RowStream rows = history(PAGES).through(reporting);
    assertThatThrownBy(() -> rows.read(batch -> host.seen.add("rows " + first(batch))))
        .hasMessage(LOST);

    assertThat(host.seen).isEqualTo(expected);
    assertThat(host.helpersCalled).hasPositiveValue();
    assertThat(host.bytesAhead).hasValue(0);
  }

  @Test
  void batchesThatOnlyRowErrorsKeepCountAsReadAhead() {
    RowStep failing = (context, output) -> batch -> context.rowError("bad", batch::toString);
    AtomicInteger mostAhead = new AtomicInteger();
    RowStep watching =
        (context, output) ->
            batch -> {
              mostAhead.accumulateAndGet(pagesRead.get() - host.seen.size(), Math::max);
              output.accept(batch);
            };

    whole().through(watching).through(failing).read(batch -> {});

    assertThat(host.seen).hasSize(PAGES);
    assertThat(mostAhead).hasValueLessThan(32);
  }

  @Test
  void aHelperThatRunsOutOfMemoryBetweenMorselsFailsTheQuery() {
    Thread query = Thread.currentThread();
    CountDownLatch failed = new CountDownLatch(1);
    MergingSink sink =
        new MergingSink() {
          @Override
          public void accept(Batch batch) {
            if (host.helpersCalled.get() > 0) {
              Uninterruptibles.awaitUninterruptibly(failed);
            }
          }

          @Override
          public Optional<Partial> newPartial(OperatorContext context) {
            if (Thread.currentThread().equals(query)) {

              return Optional.empty();
            }
            return Optional.of(
                new Partial() {
                  @Override
                  public void add(Batch batch) {}

                  @Override
                  public long bytes() {
                    failed.countDown();
                    throw new OutOfMemoryError("in a helper");
                  }

                  @Override
                  public void merge() {}
                });
          }
        };

    assertThatThrownBy(() -> whole().read(sink)).hasMessage("in a helper");
    assertThat(host.bytesAhead).hasValue(0);
  }

  @Test
  void aLimitThatIsFilledHidesWhatWasReadAhead() {
    assertThat(run(new LimitRows(PAGES * PAGE - 1, 1), history(PAGES)))
        .containsExactly(PAGES * PAGE - 1L);
  }

  @Test
  void aSmallScanCallsNoHelper() {
    assertThat(run(new LimitRows(0, 10 * PAGE), history(10))).hasSize(10 * PAGE);
    assertThat(host.helpersCalled).hasValue(0);
  }

  @Test
  void theFirstRowsOfAnOrderComeFromTheBestSplits() {
    SortRows newest = new SortRows(FIELDS, List.of(new SortKey(0, true, false)), 2);
    SortRows oldest = new SortRows(FIELDS, List.of(new SortKey(0, false, false)), 2);

    assertThat(run(newest, history(PAGES))).containsExactly(PAGES * PAGE - 1L, PAGES * PAGE - 2L);
    assertThat(pagesRead).hasValue(1);
    assertThatThrownBy(() -> run(oldest, history(PAGES))).hasMessage(LOST);
  }

  @Test
  void statisticsAnswerUnlessLostRowsMayMatter() {

    assertThat(run(total(AggregateCall.of(AggregateKind.COUNT)), whole()))
        .containsExactly((long) PAGES * PAGE);
    assertThat(run(total(AggregateCall.of(AggregateKind.MAX, 0)), history(PAGES)))
        .containsExactly(PAGES * PAGE - 1L);
    assertThatThrownBy(() -> run(total(AggregateCall.of(AggregateKind.MIN, 0)), history(PAGES)))
        .hasMessage(LOST);
    assertThatThrownBy(() -> run(total(AggregateCall.of(AggregateKind.COUNT)), history(PAGES)))
        .hasMessage(LOST);
    assertThat(pagesRead).hasValue(0);
  }

  private static Grouping total(AggregateCall call) {
    return new Grouping(FIELDS, List.of(), List.of(List.of()), List.of(call));
  }

  private List<Long> run(FiniteOperator operator, ScanStream input) {
    List<Long> values = new ArrayList<>();
    host.run(
        operator,
        input,
        batch ->
            Arrays.stream(((LongColumn) batch.column(0)).values(), 0, batch.size())
                .forEach(values::add));
    return values;
  }

  private ScanStream whole() {
    return history(PAGES).over(CompositeSplit.of(pages(PAGES)), ScanFilter.NONE);
  }

  /** The numbers from 0 up, and a split that stands for lost ones below 0. */
  private ScanStream history(int pages) {
    Split lost =
        new Split() {
          @Override
          public Iterator<Batch> read(ScanFilter filter, boolean timed) {
            throw new SluiceException(ErrorCode.INVALID_QUERY, LOST);
          }

          @Override
          public boolean isLost() {
            return true;
          }

          @Override
          public Optional<ColumnStatistics> statistics(int column) {
            return Optional.of(new ColumnStatistics(0, Long.MIN_VALUE, -1L));
          }
        };
    Split all = CompositeSplit.of(List.of(CompositeSplit.of(pages(pages)), lost));
    return new ScanStream(host, all, ScanFilter.NONE, false, List.of());
  }

  private List<Split> pages(int count) {
    return LongStream.range(0, count)
        .<Split>mapToObj(page -> new Page(page * PAGE, pagesRead))
        .toList();
  }

  private static long first(Batch batch) {
    return ((LongColumn) batch.column(0)).values()[0];
  }

  private record Page(long first, AtomicInteger reads) implements Split {
    @Override
    public Iterator<Batch> read(ScanFilter filter, boolean timed) {
      reads.incrementAndGet();
      long[] values = LongStream.range(first, first + PAGE).toArray();
      return List.of(new Batch(new Rows(PAGE, List.of(new LongColumn(values, null))), values))
          .iterator();
    }

    @Override
    public OptionalLong rows() {
      return OptionalLong.of(PAGE);
    }

    @Override
    public Optional<ColumnStatistics> statistics(int column) {
      return Optional.of(new ColumnStatistics(0, first, first + PAGE - 1));
    }
  }
}
