package io.sluice.driver.protocol;

/** What both ends of the wire agree on. */
public final class Protocol {
  /** The first byte of every call. A gateway serves every version up to its own. */
  public static final int VERSION = 1;

  public static final int DEFAULT_PORT = 8765;

  /** Where calls are posted. Avatica's requests go to the root. */
  public static final String CALL_PATH = "/frames";

  /** The response header that tells, in milliseconds, how long a client may be silent. */
  public static final String LEASE_HEADER = "Sluice-Lease";

  /** The gateway answers every call within this time, so a longer silence is a lost reply. */
  public static final int POLL_MILLIS = 5_000;

  public static final String CANNOT_ROLL_BACK =
      "The rows inserted since the last commit cannot be rolled back: Sluice has no transactions,"
          + " and queries have already seen them";

  private Protocol() {}
}
