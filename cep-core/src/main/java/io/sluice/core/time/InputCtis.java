package io.sluice.core.time;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * The CTIs of a query's inputs, where one that is silent follows the slowest of the others. It
 * reads no clock, so the same calls give the same CTIs.
 */
public final class InputCtis {
  private final List<Input> inputs = new ArrayList<>();

  /** Adds an input with the rules of its stream. */
  public Input add(TimePolicy policy) {
    Input input = new Input(policy);
    inputs.add(input);
    return input;
  }

  public int size() {
    return inputs.size();
  }

  /** Whether no input that goes on has to be waited for. */
  public boolean areSilent() {
    boolean any = false;
    for (Input input : inputs) {
      if (!input.isSilent() && !input.ended) {
        return false;
      }
      any |= input.isSilent();
    }
    return any;
  }

  /** Whether no source gives events, which includes those whose CTI is the wall clock. */
  public boolean areQuiet() {
    return inputs.stream().allMatch(input -> input.quiet || input.ended)
        && inputs.stream().anyMatch(input -> input.quiet);
  }

  /** The wall time of the last news of any input. */
  public long heardAt() {
    return inputs.stream().mapToLong(input -> input.heardAt).max().orElse(0);
  }

  /** How far beyond a CTI the other inputs may have to go, until all that are silent have it. */
  public long lead() {
    long lead = 0;
    for (Input input : inputs) {
      for (int other = 0; input.isSilent() && other < inputs.size(); other++) {
        Input peer = inputs.get(other);
        lead = Math.max(lead, Math.max(input.lagBehind(peer), input.graceFor(peer)));
      }
    }
    return lead;
  }

  /** Whether the wall clock moves them all, as only inputs that have had no event are idle. */
  public boolean followWallClock() {
    return areSilent()
        && inputs.stream().anyMatch(input -> input.own != TimeGate.NO_CTI)
        && inputs.stream().anyMatch(Input::isIdle)
        && inputs.stream().noneMatch(input -> input.isIdle() && input.own != TimeGate.NO_CTI);
  }

  /** One input. Its state begins anew after an end. */
  public final class Input {
    private final TimePolicy policy;
    private long own = TimeGate.NO_CTI;
    private long followed = TimeGate.NO_CTI;
    private boolean quiet;
    private boolean ended;

    /** The wall time at which it was last known to be silent, or not to be. */
    private long heardAt;

    private Input(TimePolicy policy) {
      this.policy = policy;
    }

    /** Whether its source has last said that it is silent. */
    public boolean isQuiet() {
      return quiet;
    }

    /** Whether it follows the others. Live processing time has no need to. */
    public boolean isSilent() {
      return quiet && (policy.eventTime() || !policy.live());
    }

    /**
     * Whether its silence counts. That of a memory stream or a file does only before its first CTI.
     */
    public boolean mayFollow() {
      return policy.live() || own == TimeGate.NO_CTI;
    }

    public void setSilent(boolean nowSilent, long wallTime) {
      quiet = nowSilent;
      heardAt = wallTime;
    }

    /** Takes the CTIs of a derived stream, which keeps them itself. */
    public void mirror(EventTimeAssigner derived) {
      own = derived.cti();
      followed = derived.followed();
      ended = derived.hasEnded();
    }

    /** Takes a CTI of its own. */
    public void advance(long cti) {
      own = Math.max(own, cti);
      ended &= cti == TimeGate.NO_CTI;
    }

    public void end() {
      own = TimeGate.NO_CTI;
      followed = TimeGate.NO_CTI;
      quiet = false;
      ended = true;
    }

    /** The highest CTI that it has had from the others, or none once its own has come so far. */
    public long followed() {
      return followed > own ? followed : TimeGate.NO_CTI;
    }

    /** Catches up with the others if it is silent, and says whether that has moved it. */
    public boolean follow() {
      if (!isSilent() || ended || inputs.size() < 2) {
        return false;
      }
      boolean byWallClock = followWallClock();
      long slowest = Long.MAX_VALUE;
      long furthest = TimeGate.NO_CTI;
      for (Input other : inputs) {
        long cti =
            byWallClock && other.isIdle() ? other.heardAt - other.policy.idleLag() : other.own;
        cti = cti == TimeGate.NO_CTI ? cti : Math.min(cti - lagBehind(other), limitBy(other));
        furthest = Math.max(furthest, cti);
        if (!other.isSilent() && !other.ended) {
          slowest = Math.min(slowest, cti);
        }
      }
      long target = slowest == Long.MAX_VALUE ? furthest : slowest;
      boolean moves = target > Math.max(own, followed);
      followed = moves ? target : followed;
      return moves;
    }

    public void write(StateWriter state) {
      state.writeLong(own);
      state.writeLong(followed);
      state.writeBoolean(quiet);
      state.writeBoolean(ended);
      state.writeLong(heardAt);
    }

    public void read(StateReader state) {
      own = state.readLong();
      followed = state.readLong();
      quiet = state.readBoolean();
      ended = state.readBoolean();
      heardAt = state.readLong();
    }

    private boolean isIdle() {
      return quiet && policy.idleTimeout() != TimePolicy.OFF;
    }

    /** Its next event may be on its way, and must not be late for another's that was quicker. */
    private long limitBy(Input other) {
      long grace = graceFor(other);
      return grace > 0 && other.own <= other.heardAt + grace
          ? other.heardAt - grace
          : Long.MAX_VALUE;
    }

    /** Only the events of live sources race each other. */
    private long graceFor(Input other) {
      return policy.live() && other.policy.live() ? FutureEvents.GRACE_MILLIS : 0;
    }

    /** Its own CTI_DELAY holds also while it follows. */
    private long lagBehind(Input other) {
      return Math.max(0, policy.ctiDelay() - other.policy.ctiDelay());
    }
  }
}
