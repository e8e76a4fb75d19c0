package io.sluice.driver.session;

import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Request;

/** A statement on the gateway, and the serial of the call that it was borrowed for. */
record BorrowedStatement(GatewayConnection connection, int id, long serial) {
  Call call(int pollMillis, Request request, CallContext context) {
    return new Call(connection.id, id, serial, pollMillis, request, context);
  }
}
