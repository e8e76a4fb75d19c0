package io.sluice.benchmarks.engine;

import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.configuration.runtime.ConfigurationRuntimeThreading;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPDeployException;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import com.espertech.esper.runtime.client.EPStatement;
import io.sluice.benchmarks.harness.Checksum;
import java.util.Iterator;

/**
 * A workload running in Esper: object-array events, a subscriber, an external clock that moves only
 * when the query needs it to, and neither locking nor ordered dispatch.
 */
public final class EsperQuery implements AutoCloseable {

  /** How long the clock runs before the first event and after the last: the longest window. */
  private static final long MARGIN_MILLIS = 60_000;

  /**
   * @param subscriber the method of {@link Subscriber} for the rows of the last statement
   * @param tick the step of the clock in milliseconds, or {@link #NEVER}
   */
  private record Module(String epl, String subscriber, long tick) {}

  private static final long NEVER = Long.MAX_VALUE;

  /** Esper calls these by name. */
  public static final class Subscriber {
    private final Checksum rows = new Checksum();

    public void reading(String device, long ts, double value) {
      rows.add(device).add(ts).add(value).endRow();
    }

    public void window(long start, String device, long count, double average, double max) {
      rows.add(start).add(device).add(count).add(average).add(max).endRow();
    }

    public void sum(long sum) {
      rows.add(sum).endRow();
    }

    public void rise(String device, double low, double high) {
      rows.add(device).add(low).add(high).endRow();
    }

    public void pair(String device, long odd, long even) {
      rows.add(device).add(odd).add(even).endRow();
    }
  }

  private final Subscriber subscriber = new Subscriber();
  private final EPRuntime runtime;
  private final EPEventService clock;
  private final EventSender sender;
  private final long tick;
  private long nextTick;

  public EsperQuery(Workload workload) throws EPCompileException, EPDeployException {
    Module module = module(workload);
    Configuration configuration = configuration();
    runtime = EPRuntimeProvider.getRuntime(workload.label(), configuration);
    clock = runtime.getEventService();
    clock.advanceTime(EventGenerator.START - MARGIN_MILLIS);
    EPStatement[] statements =
        runtime
            .getDeploymentService()
            .deploy(
                EPCompilerProvider.getCompiler()
                    .compile(module.epl, new CompilerArguments(configuration)))
            .getStatements();
    statements[statements.length - 1].setSubscriber(subscriber, module.subscriber);
    sender = clock.getEventSender("Reading");
    tick = module.tick;
    nextTick = tick == NEVER ? NEVER : 0;
  }

  public void send(String device, long ts, double temp, long amount) {
    if (ts >= nextTick) {
      clock.advanceTimeSpan(ts);
      nextTick = ts - ts % tick + tick;
    }
    sender.sendEvent(new Object[] {device, ts, temp, amount});
  }

  /** Closes the open windows, and gives all rows. */
  public Checksum end() {
    clock.advanceTimeSpan(clock.getCurrentTime() + 2 * MARGIN_MILLIS);
    return subscriber.rows;
  }

  @Override
  public void close() {
    runtime.destroy();
  }

  static Checksum process(Workload workload, Iterator<EventBlock> blocks)
      throws EPCompileException, EPDeployException {
    try (EsperQuery query = new EsperQuery(workload)) {
      while (blocks.hasNext()) {
        query.send(blocks.next());
      }
      return query.end();
    }
  }

  private void send(EventBlock events) {
    for (int index = 0; index < events.count; index++) {
      send(events.device[index], events.ts[index], events.temp[index], events.amount[index]);
    }
  }

  private static Module module(Workload workload) {
    return switch (workload) {
      case FILTER ->
          new Module(
              "select device, ts, temp * 1.8 + 32 from Reading where temp >= 90", "reading", NEVER);
      case TUMBLE ->
          new Module(
              """
              create context Tumbling start @now end after 10 sec;
              context Tumbling select context.startTime, device, count(*), avg(temp), max(temp)
              from Reading group by device output snapshot when terminated
              """,
              "window",
              10_000);
      // Panes by hand. An output misses the pane that ends with it, so it gives the window before.
      case HOP ->
          new Module(
              """
              create context Slide start @now end after 5 sec;
              create objectarray schema Pane(device string, n long, total double, peak double);
              context Slide insert into Pane
              select device, count(*) as n, sum(temp) as total, max(temp) as peak
              from Reading group by device output snapshot when terminated;
              @Hint('ENABLE_OUTPUTLIMIT_OPT')
              select current_timestamp - 65000, device, sum(n), sum(total) / sum(n), max(peak)
              from Pane#time(62 sec) group by device having sum(n) > 0 output all every 5 sec
              """,
              "window",
              5_000);
      case LENGTH -> new Module("select sum(amount) from Reading#length(1000)", "sum", NEVER);
      case TIME ->
          new Module(
              "select device, ts, avg(temp) from Reading#ext_timed(ts, 10 sec) group by"
                  + " device",
              "reading",
              NEVER);
      case PATTERN ->
          new Module(
              """
              select device, low, high from Reading match_recognize (
                partition by device
                measures A.device as device, A.temp as low, C.temp as high
                pattern (A B C)
                define B as B.temp > A.temp, C as C.temp > B.temp)
              """,
              "rise",
              NEVER);
      case FOLLOWED_BY -> new Module(workload.sql(1).replace("events", "Reading"), "pair", 1);
      case ABSENCE -> new Module(workload.sql(1).replace("events", "Reading"), "reading", 1);
      case JOIN ->
          new Module(
              """
              select a.device, a.amount, b.amount
              from Reading(amount % 2 = 1)#time(1001 msec) a, Reading(amount % 2 = 0)#time(1001 msec) b
              where a.device = b.device
              """,
              "pair", 1);
    };
  }

  private static Configuration configuration() {
    Configuration configuration = new Configuration();
    configuration
        .getCommon()
        .addEventType(
            "Reading",
            new String[] {"device", "ts", "temp", "amount"},
            new Object[] {String.class, long.class, double.class, long.class});
    configuration.getCompiler().getByteCode().setAllowSubscriber(true);
    configuration.getRuntime().getExecution().setDisableLocking(true);
    ConfigurationRuntimeThreading threading = configuration.getRuntime().getThreading();
    threading.setInternalTimerEnabled(false);
    threading.setListenerDispatchPreserveOrder(false);
    threading.setInsertIntoDispatchPreserveOrder(false);
    return configuration;
  }
}
