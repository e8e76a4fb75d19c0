package io.sluice.engine.circuit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.sluice.core.batch.Batch;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.lookup.TableCopy;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.InputCtis;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.WallClock;
import io.sluice.engine.journal.Arrival;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Corrections;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.plan.WholeWindows;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The operators of one query, from its streams to its result. Single-threaded.
 *
 * <p>That of a view or a standing query outlives the end of its input. The end closes its windows,
 * and if it has no other state, the next event begins afresh. So all it depends on is its logs, and
 * a replay of those gives the same rows.
 */
public final class Circuit {
  /**
   * One piece of work gives about so many expired rows at most, as they are all in the heap at
   * once.
   */
  private static final int MOST_EXPIRED_AT_ONCE = 1 << 16;

  private final OperatorContext context;
  private final WallClock clock;
  private final Receiver output;
  private final CircuitTables tables;
  private final BooleanSupplier isRead;
  private final boolean usesTime;
  private final boolean groupsByTime;
  private final boolean followsClock;
  private final List<Port> ports = new ArrayList<>();

  /** All but the tables of temporal joins, which have no time and no end. */
  private final List<Port> driving = new ArrayList<>();

  private final List<Pipeline.Input> inputs = new ArrayList<>();
  private final Peers peers;
  private final boolean isLive;
  private final boolean outlastsEnds;
  private volatile Blueprint blueprint;
  private Corrections corrections;
  private volatile @Nullable ViewContents contents;
  private @Nullable KeyedResult keyed;
  private Pipeline pipeline;
  private boolean started;
  private boolean restored;
  private long resultCti = TimeGate.NO_CTI;
  private long wantedCti = Operator.NO_DEADLINE;
  private boolean hasNewEnd;

  /** Just after the latest event so far, if it outlasts ends. */
  private long pastAllEvents = TimeGate.NO_CTI;

  private long wallTime;
  private long stampTime;

  /** The time that its temporal filters have been told since it was made or restored. */
  private long toldTime = Long.MIN_VALUE;

  /** {@code isRead} says whether the output needs the rows that leave a view by its retention. */
  public Circuit(
      Blueprint blueprint,
      OperatorContext context,
      Receiver output,
      CircuitTables tables,
      BooleanSupplier isRead,
      ScanTimes scanTimes,
      WallClock clock) {
    this.clock = clock;
    this.blueprint = blueprint;
    this.corrections = blueprint.corrections();
    this.context = context;
    this.wallTime = clock.millis();
    this.stampTime = wallTime;
    this.output = output;
    this.tables = tables;
    this.isRead = isRead;
    this.followsClock = blueprint.followsClock();
    this.outlastsEnds = blueprint.outlastsEnds();
    this.pipeline = new Pipeline(blueprint.plan().root(), corrections, context, new Result());
    this.usesTime = pipeline.inputs().stream().anyMatch(Pipeline.Input::usesTime);
    this.groupsByTime =
        !blueprint.plan().time().columns().isEmpty()
            && blueprint.plan().has(GroupAggregateSpec.class);
    this.peers = new Peers(pipeline);
    for (Pipeline.Input input : pipeline.inputs()) {
      // Rows that enter and leave have no time that another input could follow.
      InputCtis group =
          input.scan().stream().isRelation() ? new InputCtis() : peers.of(ports.size());
      Port port =
          new Port(
              input,
              group.add(scanTimes.policyOf(input.scan())),
              outlastsEnds && !scanTimes.isFinite(input.scan()));
      ports.add(port);
      if (!port.stream.isAsOf()) {
        driving.add(port);
      }
      inputs.add(new Pipeline.Input(input.scan(), port, input.usesTime(), input.keyTests()));
    }
    this.isLive = blueprint.plan().root().drivingScans().anyMatch(scanTimes::isLive);
    openTables(ports, Map.of());
  }

  /** Safe on any thread. */
  public Blueprint blueprint() {
    return blueprint;
  }

  /** Goes on, with all its state, under the RETAIN and CORRECT_FOR of a view whose layout fits. */
  public void takeOptionsOf(Blueprint other) {
    Map<String, TableSnapshot> saved = new HashMap<>();
    try {
      List<byte[]> state = save(saved);
      WholeWindows windows = pipeline.wholeWindows();
      blueprint = blueprint.withOptionsOf(other);
      corrections = blueprint.corrections();
      pipeline = new Pipeline(blueprint.plan().root(), corrections, context, new Result());
      peers.connect(pipeline);
      for (int index = 0; index < ports.size(); index++) {
        ports.get(index).operator = pipeline.inputs().get(index).receiver();
        pipeline.wholeWindows().setBounds(index, windows.bounds(index));
      }
      restore(layout(), state, saved);
      pipeline.onWallClock(wallTime);
      start();
      moveHorizon();
    } finally {
      saved.values().forEach(TableSnapshot::close);
    }
  }

  /** The time just after the last that a view's retention has passed. Safe on any thread. */
  public long expiredUntil() {
    ViewContents view = contents;
    return view == null ? Long.MIN_VALUE : view.horizon.expiredUntil();
  }

  /** One for each scan, in the order of the plan. */
  public List<Pipeline.Input> inputs() {
    return inputs;
  }

  /**
   * It numbers the inputs as {@link #inputs} does, and has no bounds once time has begun afresh.
   */
  public WholeWindows wholeWindows() {
    return pipeline.wholeWindows();
  }

  /** The columns of a scan whose rows a circuit keeps. */
  public static Optional<List<Field>> keptColumns(Blueprint blueprint, PlanNode.Scan scan) {
    return scan.stream().isRelation() && !scan.stream().isAsOf() && blueprint.keepsInputRows()
        ? Optional.of(scan.columns().stream().map(ScanColumn::field).toList())
        : Optional.empty();
  }

  /** Called before the tables of its temporal joins are given their first rows. */
  public void startTables() {
    if (!started) {
      pipeline.startTables();
    }
  }

  /** Gives the rows that need no event, unless it has done so before it was saved. */
  public void start() {
    if (!started) {
      started = true;
      startPipeline();
    } else if (!blueprint.plan().time().columns().isEmpty()) {
      // The result's time is not saved, and follows from that of the inputs.
      driving.stream().filter(port -> !port.ended).forEach(port -> port.operator.advance(port.cti));
    }
  }

  /**
   * Called after each piece of work: removes what a view's retention has passed, and frees heap.
   */
  public void settle() {
    moveHorizon();
    if (contents != null) {
      expireRows(contents);
    }
    tables.shrinkGroups();
    tables.maintain();
  }

  /** Whether more rows have expired than {@link #settle} has given so far. */
  public boolean hasExpiredRows() {
    return contents != null && contents.hasExpiredRows();
  }

  /** Present if it writes to a sink with a key. */
  public Optional<KeyedResult> keyedResult() {
    return Optional.ofNullable(keyed);
  }

  /**
   * For one that begins with no state, the tables are those that an earlier definition has left.
   */
  public void openKeyedResult(Map<String, TableSnapshot> saved) {
    keyed = blueprint.sinkKey().isEmpty() ? null : new KeyedResult(blueprint, tables, saved);
  }

  public CircuitTables tables() {
    return tables;
  }

  /** The rows of a view, for the caller to close. */
  public ViewRows rows() {
    return new ViewRows(requireNonNull(contents).snapshot(), time(), isAtEnd());
  }

  /** The CTI that a view's time columns follow, if it has any. It begins anew after an end. */
  public long time() {
    if (blueprint.plan().time().columns().isEmpty() || isAtEnd()) {
      return TimeGate.NO_CTI;
    }
    return usesTime ? resultCti : lowestCti();
  }

  /** Of the inputs that have not ended; with none, {@link TimeGate#NO_CTI}. */
  public long lowestCti() {
    long lowest = Long.MAX_VALUE;
    for (Port port : driving) {
      lowest = port.atEnd ? lowest : Math.min(lowest, port.ctiSinceEnd);
    }
    return lowest == Long.MAX_VALUE ? TimeGate.NO_CTI : lowest;
  }

  /**
   * Takes what an entry says of an input's source, before any input is given the entry's events.
   */
  public void hear(Pipeline.Input input, Arrival arrival) {
    if (input.scan().stream().isAsOf()) {
      return;
    }
    InputCtis.Input time = ((Port) input.receiver()).time;
    time.setSilent(arrival.leavesSilent(time.isQuiet()), arrival.time());
    if (arrival.signal().interrupts()) {
      peers.resumeAt(ports.indexOf((Port) input.receiver()), arrival.time());
    }
    stampTime = Math.max(arrival.time(), toldTime);
    limitRetentionTo(arrival.time());
  }

  /** Whether it has several inputs with a time, so that one which is silent follows the others. */
  public boolean hasPeers() {
    return peers.exist();
  }

  /** Whether its rows can depend on when each entry came, also one that has no event for it. */
  public boolean readsArrivalTimes() {
    return peers.hasDerived();
  }

  /**
   * The CTI that is wanted of an input if a derived stream replaces its time, so that the deadline
   * of the others says nothing of it.
   */
  public OptionalLong ownDeadline(Pipeline.Input input) {
    int index = peers.hasDerived() ? ports.indexOf((Port) input.receiver()) : -1;
    return index >= 0 && peers.isRetimed(index) && !hasEnded()
        ? OptionalLong.of(pipeline.deadlineOf(index, wantedCti))
        : OptionalLong.empty();
  }

  public boolean isSilent(Pipeline.Input input) {
    return ((Port) input.receiver()).time.isSilent();
  }

  /** Whether all its inputs are silent. */
  public boolean isSilent() {
    return peers.ofResult().areSilent();
  }

  /** The CTI that an input has from the others, if that is beyond its own. */
  public long followedCti(Pipeline.Input input) {
    return ((Port) input.receiver()).time.followed();
  }

  /** As {@link InputCtis#lead}. */
  public long lead() {
    return peers.lead();
  }

  /** Whether all its inputs have come to an end since the last call. */
  public boolean takeEnd() {
    boolean had = hasNewEnd;
    hasNewEnd = false;
    return had;
  }

  /** The lowest CTI of its inputs that it waits for, when a reader waits for one of its result. */
  public long deadline(long wanted) {
    wantedCti = wanted;
    return hasEnded() ? Operator.NO_DEADLINE : pipeline.deadline(wanted);
  }

  public boolean followsClock() {
    return followsClock;
  }

  public long wallDeadline() {
    return isOver() ? Operator.NO_DEADLINE : pipeline.wallDeadline();
  }

  public void onWallClock(long now) {
    wallTime = now;
    toldTime = now;
    stampTime = now;
    if (!isOver()) {
      pipeline.onWallClock(now);
    }
  }

  /** When the entry came that it works on, or the time of the clock if that moves its rows. */
  public long stampTime() {
    return stampTime;
  }

  /**
   * Ends a replay in which the clock has stamped rows anew: they get the stamps back that their
   * readers have, and leave the difference.
   *
   * @param later the changes since those that the difference has
   * @return those, with the same stamps
   */
  public List<Batch> restoreStamps(RowDifference difference, List<Batch> later) {
    if (!followsClock || contents == null || contents.layout.stamps().isEmpty()) {
      return later;
    }
    EarlierStamps earlier = new EarlierStamps(contents.layout, difference);
    List<Batch> restamped = later.stream().map(earlier::inRemovals).toList();
    contents.restamp(earlier);
    return restamped;
  }

  /** Whether it has gone on from saved state. */
  public boolean isRestored() {
    return restored;
  }

  public long stateBytes() {
    return pipeline.stateBytes() + tables.bytes();
  }

  public CircuitLayout layout() {
    return CircuitLayout.of(blueprint, pipeline.layout());
  }

  /**
   * Puts snapshots of its tables into a map, for the caller to close, and gives the rest of its
   * state.
   */
  public List<byte[]> save(Map<String, TableSnapshot> savedTables) {
    savedTables.putAll(tables.checkpoint());
    StateWriter state = new StateWriter();
    state.writeBoolean(started);
    for (Port port : ports) {
      state.writeValue(port.name);
      state.writeLong(port.cti);
      state.writeBoolean(port.ended);
      state.writeLong(port.ctiSinceEnd);
      state.writeBoolean(port.atEnd);
      port.time.write(state);
    }
    if (!isOver()) {
      pipeline.write(state);
    }
    keptRows(ports).forEach(rows -> rows.horizon.write(state));
    state.writeLong(pastAllEvents);
    return state.toParts();
  }

  /** Takes over what a circuit saved whose layout fits this one's. Called on a new one. */
  public void restore(
      CircuitLayout layout, List<byte[]> saved, Map<String, TableSnapshot> savedTables) {
    StateReader state = new StateReader(saved);
    started = state.readBoolean();
    restored = true;
    // Another plan may read its inputs in another order.
    List<Port> inSavedOrder = new ArrayList<>();
    while (inSavedOrder.size() < ports.size()) {
      Object name = state.readValue();
      Port port =
          ports.stream()
              .filter(each -> each.name.equals(name) && !inSavedOrder.contains(each))
              .findFirst()
              .orElseThrow();
      port.cti = state.readLong();
      port.ended = state.readBoolean();
      port.ctiSinceEnd = state.readLong();
      port.atEnd = state.readBoolean();
      port.time.read(state);
      inSavedOrder.add(port);
    }
    if (!isOver()) {
      pipeline.read(layout.operators(), state);
    }
    openTables(inSavedOrder, savedTables);
    keptRows(inSavedOrder).forEach(rows -> rows.horizon.read(state));
    // A migrated state ends before this.
    pastAllEvents = state.isAtEnd() ? TimeGate.NO_CTI : state.readLong();
  }

  /** Frees its files and its heap, as a view that has stopped may stay listed for a long time. */
  public void close() {
    tables.close();
    pipeline.release();
    peers.connect(pipeline);
    ports.forEach(port -> port.connect(output));
  }

  private void openTables(List<Port> inSavedOrder, Map<String, TableSnapshot> saved) {
    if (blueprint.kept().isPresent()) {
      contents = open(CircuitTables.ROWS, ViewLayout.of(blueprint), saved.get(CircuitTables.ROWS));
      limitRetentionTo(clock.millis());
    }
    for (Port port : ports) {
      if (port.copy != null) {
        port.rows =
            open(
                CircuitTables.ofInput(ports.indexOf(port)),
                port.copy,
                saved.get(CircuitTables.ofInput(inSavedOrder.indexOf(port))));
      }
    }
    openKeyedResult(saved);
    openOperatorTables(saved);
  }

  private void openOperatorTables(Map<String, TableSnapshot> saved) {
    if (blueprint.id() != Blueprint.CLIENT) {
      tables.storeGroups(pipeline, contents, saved);
    }
    if (!corrections.isEmpty()) {
      tables.storeWindows(pipeline, saved);
    }
    if (hasTables()) {
      tables.storeCopies(pipeline, saved);
    }
  }

  private boolean hasTables() {
    return driving.size() < ports.size();
  }

  private void moveHorizon() {
    if (contents != null && contents.horizon.advance(clock)) {
      tables.expireGroups();
    }
  }

  private void limitRetentionTo(long wallTime) {
    if (isLive && contents != null) {
      contents.horizon.limitTo(wallTime);
    }
  }

  /**
   * Lets the silent inputs catch up. A derived stream may also move once a lookup table has
   * answered.
   */
  public void moveSilentInputs() {
    // One that moves may move a derived stream that reads it.
    for (boolean again = hasPeers() || peers.hasDerived(); again; again &= peers.hasDerived()) {
      again = peers.moveDerived();
      for (Port port : ports) {
        if (port.time.follow()) {
          port.moveTo(port.time.followed());
          again = true;
        }
      }
    }
  }

  private ViewContents open(String id, ViewLayout layout, @Nullable TableSnapshot saved) {
    return new ViewContents(layout, tables.open(id, layout.table(), saved));
  }

  private void expireRows(ViewContents view) {
    if (view.hasExpiredRows() && !isRead.getAsBoolean()) {
      view.dropExpired();
    }
    for (int given = 0; given < MOST_EXPIRED_AT_ONCE && view.hasExpiredRows(); ) {
      Batch gone = view.takeExpired();
      given += gone.size();
      giveRemovals(gone);
    }
  }

  private boolean isAtEnd() {
    if (usesTime && !outlastsEnds) {
      return hasEnded();
    }
    for (Port port : driving) {
      if (!port.atEnd && !(outlastsEnds && port.isRelation)) {
        return false;
      }
    }
    return true;
  }

  private Stream<ViewContents> keptRows(List<Port> ofPorts) {
    return Stream.concat(Stream.ofNullable(contents), ofPorts.stream().map(port -> port.rows))
        .filter(Objects::nonNull);
  }

  private boolean hasEnded() {
    for (Port port : driving) {
      if (!port.ended) {
        return false;
      }
    }
    return !driving.isEmpty();
  }

  /** Whether its operators will give no more rows. */
  private boolean isOver() {
    return hasEnded() && !followsClock;
  }

  private void startPipeline() {
    toldTime = followsClock ? wallTime : toldTime;
    pipeline.onWallClock(wallTime);
    pipeline.start();
  }

  private void beginAfresh() {
    driving.forEach(Port::end);
    int lasting = blueprint.lastingOperators();
    if (contents != null && blueprint.plan().changing() && lasting == 0) {
      if (isRead.getAsBoolean()) {
        contents.giveAll(true, this::giveRemovals);
      }
      contents.clear();
    }
    if (keyed != null && blueprint.plan().changing() && lasting == 0) {
      keyed.clear(this::giveRemovals);
    }
    resultCti = TimeGate.NO_CTI;
    Map<String, TableSnapshot> all = lasting == 0 && !hasTables() ? Map.of() : tables.checkpoint();
    Pipeline ended = pipeline;
    pipeline = new Pipeline(blueprint.plan().root(), corrections, context, new Result());
    peers.connect(pipeline);
    try {
      Set<String> states =
          Sets.union(
              pipeline.takeOver(ended, lasting),
              Maps.filterValues(pipeline.states(), TableCopy.User.class::isInstance).keySet());
      openOperatorTables(Maps.filterKeys(all, table -> CircuitTables.isOfAny(table, states)));
    } finally {
      all.values().forEach(TableSnapshot::close);
    }
    for (int index = 0; index < ports.size(); index++) {
      ports.get(index).connect(pipeline.inputs().get(index).receiver());
    }
    startPipeline();
    for (Port port : ports) {
      if (port.rows != null) {
        port.rows.giveAll(false, port.operator::accept);
        port.operator.advance(TimeGate.NO_CTI);
      }
    }
  }

  /** An input that has ended holds up no other, and once all have, no window stays open. */
  private void moveEndedInputs() {
    List<Port> timed = ports.stream().filter(port -> !port.isRelation).toList();
    OptionalLong slowest =
        timed.stream().filter(port -> !port.atEnd).mapToLong(port -> port.cti).min();
    timed.stream()
        .filter(port -> port.atEnd)
        .forEach(port -> port.moveOperatorTo(slowest.orElse(pastAllEvents)));
    if (slowest.isEmpty()) {
      WindowCloser.closeAll(
          pipeline,
          cti ->
              timed.stream()
                  .filter(port -> !peers.isRetimed(ports.indexOf(port)))
                  .forEach(port -> port.moveOperatorTo(cti)));
      if (blueprint.plan().has(EmitEverySpec.class)) {
        // The first call begins its period, if rows have only just come, and the second ends it.
        pipeline.onWallClock(wallTime);
        pipeline.onWallClock(pipeline.wallDeadline());
      }
    }
  }

  private void giveRemovals(Batch batch) {
    if (batch.size() > 0) {
      output.accept(batch);
      output.advance(TimeGate.NO_CTI);
    }
  }

  /** One input, which stays the same when the operators are made anew. */
  private final class Port implements Receiver {
    private final StreamSchema stream;
    private final String name;
    private final boolean isRelation;
    private final InputCtis.Input time;

    /** Whether its operators hear of its end only as a CTI. */
    private final boolean staysOpen;

    private final @Nullable ViewLayout copy;
    private @Nullable ViewContents rows;
    private Receiver operator;
    private long cti = TimeGate.NO_CTI;
    private boolean ended;

    // The input's own time and end, also where the operators hear nothing of an end.
    private long ctiSinceEnd = TimeGate.NO_CTI;
    private boolean atEnd;

    Port(Pipeline.Input input, InputCtis.Input time, boolean staysOpen) {
      this.time = time;
      this.staysOpen = staysOpen;
      this.stream = input.scan().stream();
      this.name = stream.displayName();
      this.isRelation = stream.isRelation();
      this.copy = keptColumns(blueprint, input.scan()).map(ViewLayout::ofCopy).orElse(null);
      this.operator = input.receiver();
    }

    @Override
    public void accept(Batch batch) {
      if (ended) {
        beginAfresh();
      }
      atEnd = false;
      if (rows != null) {
        rows.apply(batch, unknown -> {});
      }
      if (outlastsEnds && !isRelation) {
        for (int row = 0; row < batch.size(); row++) {
          pastAllEvents = Math.max(pastAllEvents, batch.starts()[row] + 1);
        }
      }
      if (staysOpen && stream.view() == null && cti > ctiSinceEnd) {
        // After an end its operators are ahead of the stream. Processing time is never late.
        operator.accept(
            stream.timeField() == null
                ? batch.withStarts(
                    Arrays.stream(batch.starts()).map(start -> Math.max(start, cti)).toArray())
                : batch.behind(cti));
      } else {
        operator.accept(time.followed() == TimeGate.NO_CTI ? batch : batch.behind(time.followed()));
      }
    }

    @Override
    public void advance(long newCti) {
      if (stream.isAsOf()) {
        operator.advance(TimeGate.NO_CTI);
        return;
      }
      time.advance(newCti);
      moveTo(newCti);
      if (outlastsEnds
          && !atEnd
          && ports.size() > 1
          && ports.stream().anyMatch(port -> port.atEnd)) {
        moveEndedInputs();
      }
      moveSilentInputs();
    }

    void moveTo(long newCti) {
      ctiSinceEnd = Math.max(ctiSinceEnd, newCti);
      atEnd &= newCti == TimeGate.NO_CTI;
      moveOperatorTo(newCti);
    }

    void moveOperatorTo(long newCti) {
      if (!ended) {
        // After an end that meant nothing, the stream's time begins again.
        cti = Math.max(cti, newCti);
        operator.advance(cti);
      }
    }

    @Override
    public void finish() {
      if (stream.isAsOf()) {
        return;
      }
      time.end();
      ctiSinceEnd = TimeGate.NO_CTI;
      atEnd = true;
      hasNewEnd |= (!usesTime || outlastsEnds) && isAtEnd();
      if (!isRelation && !staysOpen && (usesTime || blueprint.id() == Blueprint.CLIENT)) {
        end();
      }
      if (outlastsEnds) {
        moveEndedInputs();
      }
      moveSilentInputs();
    }

    void end() {
      if (!ended) {
        ended = true;
        operator.finish();
        // The end does not pass a temporal filter.
        hasNewEnd |= followsClock && hasEnded();
      }
    }

    void connect(Receiver newOperator) {
      operator = newOperator;
      cti = TimeGate.NO_CTI;
      ended = false;
    }
  }

  private final class Result implements Receiver {
    @Override
    public void accept(Batch batch) {
      if (contents == null) {
        output.accept(keyed == null ? batch : keyed.apply(batch));
        return;
      }
      Batch changes =
          contents.apply(
              batch,
              row ->
                  context.rowError(
                      "A row left the view's query with other values than it entered with, so it"
                          + " stays in the view; take values that change by themselves, such as the"
                          + " current time, out of the query",
                      row::toString));
      changes = changes.withEnds(null).withClosedArrivals(null).withLate(null);
      // To a reader that cuts windows, a removal with no arrival is one by a retention. A view that
      // only filters another passes that on.
      output.accept(
          changes.removals() != null && groupsByTime ? changes.withArrivalsFrom(0) : changes);
    }

    /** A view passes its time on between entries, so here only that an update is complete. */
    @Override
    public void advance(long cti) {
      resultCti = Math.max(resultCti, cti);
      output.advance(contents == null ? cti : TimeGate.NO_CTI);
    }

    @Override
    public void finish() {
      if (blueprint.id() == Blueprint.CLIENT) {
        output.finish();
      } else {
        hasNewEnd = true;
        output.advance(TimeGate.NO_CTI);
      }
    }
  }
}
