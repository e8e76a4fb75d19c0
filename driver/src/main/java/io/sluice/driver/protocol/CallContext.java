package io.sluice.driver.protocol;

import java.sql.Connection;

/**
 * What a connection's state means for one call. It goes with each, so setting it takes no round
 * trip, and a gateway that has restarted has nothing to be told again.
 *
 * @param isolation one of the levels of {@link Connection}
 * @param transactionLost the connection's open transaction was on a gateway that has since gone, or
 *     its end had no answer
 * @param inDoubt that gateway may have run this call, or committed that transaction
 */
public record CallContext(
    boolean autoCommit, boolean readOnly, int isolation, boolean transactionLost, boolean inDoubt) {
  public static final CallContext INITIAL =
      new CallContext(true, false, Connection.TRANSACTION_READ_COMMITTED, false, false);
}
