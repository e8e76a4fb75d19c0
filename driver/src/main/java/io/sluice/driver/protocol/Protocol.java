package io.sluice.driver.protocol;

/** What both ends of the wire agree on. */
public final class Protocol {
  /** The first byte of every call. A gateway refuses any other version than its own. */
  public static final int VERSION = 1;

  public static final int DEFAULT_PORT = 8765;

  /** Where calls are posted. Avatica's requests go to the root. */
  public static final String CALL_PATH = "/frames";

  /**
   * What a GET of {@link #CALL_PATH} can upgrade its socket to. Calls and replies then take turns
   * on it, each after its length in four bytes. Either end may close it at any time, and a call
   * with no reply is then posted.
   */
  public static final String SOCKET_PROTOCOL = "sluice-calls/" + VERSION;

  /** The longest call on such a socket. Its buffers take so much without blocking. */
  public static final int SOCKET_CALL_BYTES = 16 << 10;

  /** The response header that tells, in milliseconds, how long a client may be silent. */
  public static final String LEASE_HEADER = "Sluice-Lease";

  /** The gateway answers every call within this time, so a longer silence is a lost reply. */
  public static final int POLL_MILLIS = 5_000;

  /** How often a client with an open transaction shows that it is alive. */
  public static final int TRANSACTION_HEARTBEAT_MILLIS = 1_000;

  private Protocol() {}
}
